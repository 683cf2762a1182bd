export type Attributes = Record<string, string | number | boolean | undefined>;

/** A finished span, as plain data. */
export interface Span {
  traceId: string;
  spanId: string;
  /** Absent on a turn's own span. */
  parentId: string | undefined;
  name: string;
  kind: 'client' | 'internal';
  /** Epoch milliseconds. */
  start: number;
  end: number;
  error: { message?: string | undefined } | undefined;
  attributes: Attributes;
  /** One object for all the spans that share it. */
  resource: Attributes;
}
