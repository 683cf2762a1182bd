// Cold storage: a session's rows, moved out of the database into zstd JSONL records that each have a `kind`.
import { Framer } from '../../../../transforms/input/framer.js';
import { Framing } from '../../../../transforms/input/framing.js';
import type { Damage } from '../../../../transforms/input/to-utf8.js';
import { asObject, tryParse } from '../../../../transforms/json-fields.js';

/** From the records of a cold archive to the transcript in them. */
export async function* readColdRecords(records: AsyncIterable<Buffer | Damage>): AsyncGenerator<Buffer | Damage> {
  const output: (Buffer | Damage)[] = [];
  function report(line: number, message: string): void {
    output.push({ damage: `Record ${line} of the cold archive: ${message}` });
  }
  function text(json: string, line: number): void {
    const record = asObject(tryParse(json));
    if (typeof record?.kind === 'string' && record.kind !== 'event') return;
    const event = asObject(record?.row)?.event_json;
    if (typeof event === 'string') output.push(Buffer.from(`${event}\n`));
    else report(line, 'It holds no event that can be read.');
  }

  const framing = new Framing(new Framer({ text, report: (_code, line, message) => report(line, message) }, true));
  for await (const chunk of records) {
    framing.write(chunk);
    yield* output.splice(0);
  }
  framing.finish();
  yield* output;
}
