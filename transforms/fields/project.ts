import { parsedProjector } from './parsed.js';
import { scannedShape } from './scanned.js';
import { scanner } from './scanner.js';
import type { Fields, LazyFields, Shape } from './shape.js';
import { Span, valueOf } from './span.js';

/** The declared fields of a value, whether it is parsed or a span. All are absent where it is no object. */
export function project<const Declared extends Shape>(shape: Declared, value: unknown): LazyFields<Declared> {
  if (value instanceof Span && !value.isEmbedded && value.isAtHand) {
    const { id, project: fromRow } = scannedShape(shape, 'spans');
    if (scanner().wasm.scan(value.start, id) !== 0) return fromRow(0) as LazyFields<Declared>;
  }
  return build(shape, value) as LazyFields<Declared>;
}

/** The same with no spans, for a value that is small or rare. */
export function build<const Declared extends Shape>(shape: Declared, value: unknown): Fields<Declared> {
  return parsedProjector(shape)(valueOf(value)) as Fields<Declared>;
}
