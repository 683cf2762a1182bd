// Keys and clicks, from the keypresses that Node's readline decodes.
import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import type { Input } from './state/state.js';

/** readline waits half a second by default, to tell Esc from the start of a sequence. */
const ESCAPE_WAIT_MS = 25;
const ESCAPE = '\x1b';

const KEY_NAMES: Record<string, string> = { return: 'ENTER', pageup: 'PAGE_UP', pagedown: 'PAGE_DOWN' };

/** readline gives the start of a mouse report as a key, and then each of its characters. */
const SGR_MOUSE = `${ESCAPE}[<`;
/** From a terminal that does not know the other form: three characters, each 32 above its number. */
const X10_MOUSE = `${ESCAPE}[M`;
const BUTTONS: Record<number, 'click' | 'up' | 'down'> = { 0: 'click', 64: 'up', 65: 'down' };

export function readInput(stream: NodeJS.ReadableStream, onInput: (input: Input) => void): void {
  let mouse: { form: string; text: string } | undefined;
  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_WAIT_MS } as unknown as Interface);
  stream.on('keypress', (_: unknown, key: Key) => {
    const { sequence = '' } = key;
    if (sequence === SGR_MOUSE || sequence === X10_MOUSE) {
      mouse = { form: sequence, text: '' };
    } else if (mouse) {
      const text = (mouse.text += sequence);
      const isSgr = mouse.form === SGR_MOUSE;
      if (isSgr ? /^[\d;]*$/.test(text) : text.length < 3) return;
      mouse = undefined;
      const numbers = isSgr ? /^(\d+);(\d+);(\d+)M$/.exec(text)?.slice(1) : Buffer.from(text).map((code) => code - 32);
      const [button = -1, column = 0, row = 0] = Array.from(numbers ?? [], Number);
      const action = BUTTONS[button];
      if (action) onInput({ type: 'mouse', action, column: column - 1, row: row - 1 });
    } else {
      for (const input of keysOf(key)) onInput(input);
    }
  });
}

function keysOf({ sequence = '', name = '', ctrl, shift }: Key): Input[] {
  // Esc and a key that come in one read look like Alt and that key, which nothing is bound to.
  const escapes = sequence.lastIndexOf(ESCAPE) + 1;
  const count = /^[[O]./.test(sequence.slice(escapes)) ? escapes - 1 : escapes;
  const own = sequence.slice(count);
  const keys = Array.from({ length: count }, (): Input => ({ type: 'key', name: 'ESCAPE', isCharacter: false }));
  if (own === '') return keys;
  if (!/\p{Cc}/u.test(own)) return [...keys, { type: 'key', name: own, isCharacter: true }];
  const modifier = ctrl ? 'CTRL_' : shift ? 'SHIFT_' : '';
  return [...keys, { type: 'key', name: modifier + (KEY_NAMES[name] ?? name.toUpperCase()), isCharacter: false }];
}
