// How a format says which fields it reads. A value of the wrong kind reads as absent, and costs no record.
import type { Text } from './span.js';

/**
 * | Kind | Reads |
 * | --- | --- |
 * | `word` | A short string that recurs, such as a role or a model |
 * | `text` | Any string |
 * | `id` | A string that tells one thing from others |
 * | `reference` | The same, or null |
 * | `time` | Epoch milliseconds, from an ISO text or an epoch number |
 * | `number` | A number, also in quotes |
 * | `flag` | A boolean |
 * | `json` | Any value |
 * | `self` | The value that the shape stands for. A shape that has this is read even where that is no object |
 */
export type FieldKind = 'word' | 'text' | 'id' | 'reference' | 'time' | 'number' | 'flag' | 'json' | 'self';

/** A shape in brackets is a list of them. One value on its own reads as a list of one. */
export type Field = FieldKind | Shape | readonly [Shape];

/** An object's fields, by key. */
export interface Shape {
  readonly [key: string]: Field;
}

/** What a decoder gets: an object with every declared field, and no other. */
export type Fields<Declared extends Shape, TextType = string> = {
  -readonly [Key in keyof Declared]: ValueOf<Declared[Key], TextType> | undefined;
};

/** The same, where a `text`, a `json` or a `self` may be a span. */
export type LazyFields<Declared extends Shape> = Fields<Declared, Text>;

type ValueOf<Declared extends Field, TextType> = Declared extends FieldKind
  ? {
      word: string;
      text: TextType;
      id: TextType;
      reference: TextType | null;
      time: number;
      number: number;
      flag: boolean;
      json: unknown;
      self: unknown;
    }[Declared]
  : Declared extends readonly [infer Item extends Shape]
    ? Fields<Item, TextType>[]
    : Declared extends Shape
      ? Fields<Declared, TextType>
      : never;

const SHOWN = Symbol('shown');

/** Marks fields that no table needs, to be spread into a shape. The index leaves them out, so they read as absent. */
export function shown<const Declared extends Shape>(fields: Declared): Declared {
  return { ...fields, [SHOWN]: Object.keys(fields) };
}

export function fieldsOf(shape: Shape, isCounting = false): [key: string, field: Field][] {
  const leftOut = (isCounting && (shape as { [SHOWN]?: string[] })[SHOWN]) || [];
  return Object.entries(shape).filter(([key]) => !leftOut.includes(key));
}

export function itemsOf(field: Shape | readonly [Shape]): Shape | undefined {
  return Array.isArray(field) ? (field[0] as Shape) : undefined;
}

export function takesAnyValue(shape: Shape): boolean {
  return Object.values(shape).includes('self');
}

const KINDS = new Set<unknown>(['word', 'text', 'id', 'reference', 'time', 'number', 'flag', 'json', 'self']);

/** Throws for a mistake in a user's declaration. */
export function checkShape(shape: unknown, path = 'fields'): void {
  if (typeof shape !== 'object' || shape === null || Array.isArray(shape)) {
    throw new TypeError(
      `${path} must be ${[...KINDS].join(', ')}, an object of fields, or such an object in brackets.`,
    );
  }
  for (const [key, field] of Object.entries(shape)) {
    if (!KINDS.has(field)) checkShape(Array.isArray(field) && field.length === 1 ? field[0] : field, `${path}.${key}`);
  }
}
