import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { readInput } from '../../src/browse/terminal-input.js';

/** Keys by name, with those that are text in quotes. A last key shows that all before it have come. */
async function inputsOf(...chunks) {
  const [stream, inputs] = [new PassThrough(), []];
  readInput(stream, ({ type, name, isCharacter, action, column, row }) =>
    inputs.push(type === 'mouse' ? `${action} ${column},${row}` : isCharacter ? `"${name}"` : name),
  );
  for (const chunk of [...chunks, '\x03']) stream.write(chunk);
  await vi.waitFor(() => expect(inputs.at(-1)).toBe('CTRL_C'));
  return inputs.slice(0, -1).join(' ');
}

test.each([
  ['gG /é🌱', '"g" "G" " " "/" "é" "🌱"'],
  ['\r\t\x1b[Z\x7f\x17\n', 'ENTER TAB SHIFT_TAB BACKSPACE CTRL_W ENTER'],
  ['\x1b[A\x1bOB\x1b[5~\x1b[6~\x1b[1~\x1b[F', 'UP DOWN PAGE_UP PAGE_DOWN HOME END'],
  ['\x1bq\x1b\x1b[B\x1b\r', 'ESCAPE "q" ESCAPE DOWN ESCAPE ENTER'],
  ['\x1b[<0;120;5M\x1b[<0;120;5m\x1b[<64;1;1M\x1b[<65;1;2M\x1b[<2;1;1Mq', 'click 119,4 up 0,0 down 0,1 "q"'],
  ['\x1b[M q%\x1b[M#q%j', 'click 80,4 "j"'],
])('%j, whole and a byte at a time', async (typed, expected) => {
  expect(await inputsOf(typed)).toBe(expected);
  expect(await inputsOf(...[...Buffer.from(typed)].map((byte) => Buffer.of(byte)))).toBe(expected);
});
