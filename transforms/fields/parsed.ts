// Declared fields, read from a parsed value. The function for each shape is generated, so that it builds objects of one
// layout with no lookup by a variable key.
import { compileFunction } from 'node:vm';
import { asNumber, isObject } from '../json-fields.js';
import { readTime } from '../rules/time.js';
import { fieldsOf, itemsOf, takesAnyValue, type Field, type Shape } from './shape.js';

type Project = (value: unknown) => unknown;

const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const READERS = {
  isObject,
  word: asString,
  text: asString,
  id: asString,
  reference: (value: unknown) => (value === null ? null : asString(value)),
  time: readTime,
  number: asNumber,
  flag: (value: unknown) => (typeof value === 'boolean' ? value : undefined),
  json: (value: unknown) => value,
  list(value: unknown, project: Project) {
    if (value === undefined || value === null) return undefined;
    return Array.isArray(value) ? value.map(project) : value === '' ? [] : [project(value)];
  },
};

const projectors = new WeakMap<Shape, Project>();

export function parsedProjector(shape: Shape): Project {
  let project = projectors.get(shape);
  if (project) return project;
  const inner: Project[] = [];
  const nameOf = (child: Shape): string => `inner[${inner.push(parsedProjector(child)) - 1}]`;

  function codeOf(field: Field, value: string): string {
    if (typeof field === 'string') return field === 'self' ? 'self' : `${field}(${value})`;
    const items = itemsOf(field);
    if (items) return `list(${value}, ${nameOf(items)})`;
    const isThere = takesAnyValue(field as Shape) ? `${value} !== undefined` : `isObject(${value})`;
    return `${isThere} ? ${nameOf(field as Shape)}(${value}) : undefined`;
  }

  const fields = fieldsOf(shape).map(([key, field]) => {
    const quoted = JSON.stringify(key);
    return `${quoted}: ${codeOf(field, `object[${quoted}]`)}`;
  });
  const code = `return (self) => { const object = isObject(self) ? self : {}; return { ${fields.join()} }; }`;
  project = compileFunction(code, ['inner', ...Object.keys(READERS)])(inner, ...Object.values(READERS)) as Project;
  projectors.set(shape, project);
  return project;
}
