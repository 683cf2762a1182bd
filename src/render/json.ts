const ITEMS_PER_PIECE = 500;

/**
 * What `JSON.stringify(report, null, 2)` gives, and a newline. Its lists come a few hundred items at a time, since the
 * whole text of a long one takes several times the memory of the report.
 */
export function* jsonPieces(report: object): Generator<string> {
  let separator = '{';
  for (const [key, value] of Object.entries(report) as [string, unknown][]) {
    if (value === undefined) continue;
    if (Array.isArray(value) && value.length > ITEMS_PER_PIECE) {
      yield `${separator}\n  ${JSON.stringify(key)}: [`;
      for (let at = 0; at < value.length; at += ITEMS_PER_PIECE) {
        // In a second list, the items are indented as they are in the report.
        const items = JSON.stringify([value.slice(at, at + ITEMS_PER_PIECE)], null, 2);
        yield (at > 0 ? ',' : '') + items.slice('[\n  ['.length, -'\n  ]\n]'.length);
      }
      yield '\n  ]';
    } else {
      yield separator + JSON.stringify({ [key]: value }, null, 2).slice('{'.length, -'\n}'.length);
    }
    separator = ',';
  }
  yield separator === '{' ? '{}\n' : '\n}\n';
}
