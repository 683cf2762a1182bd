// Random sessions of Gemini CLI, in the forms of old and new releases.
import { GeminiLog } from '../../bench/gemini-log.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

const IMAGE = { inlineData: { mimeType: 'image/png', data: 'QUJD' } };

export function randomGeminiLog(random, part, layout = random.pick(['history', 'history', 'lines'])) {
  let log = new GeminiLog(`gem${part}-0000-4000`, { layout, time: 1.8e12 + part * 1e6 });
  const tokens = () => (random.chance(0.1) ? null : tokensOf(random));
  for (let turn = random.below(4); turn >= 0; turn--) {
    random.pick(PROMPTS)(log, random.pick(WORDS));
    const promptId = log.last.id;
    for (let steps = random.below(4); steps > 0; steps--) {
      const calls = Array.from({ length: 1 + random.below(2) }, () => random.pick(CALLS));
      const thoughts = random.chance(0.4) ? [{ subject: 'Plan', description: random.pick(WORDS) }] : [];
      log.reply(random.chance(0.5) ? '' : random.pick(WORDS), tokens(), { calls, thoughts });
      if (layout !== 'history' && random.chance(0.3)) log.call([random.pick(CALLS)]);
    }
    if (random.chance(0.8)) log.reply(random.pick(WORDS), tokens());
    if (random.chance(0.6)) random.pick(layout === 'document' ? NOTICES : [...NOTICES, ...EDITS])(log, promptId);
    if (layout !== 'document' && turn === 1 && random.chance(0.3)) log = log.fork(`fork${part}-0000-4000`);
  }
  return log;
}

const PROMPTS = [
  (log, words) => log.prompt(words),
  (log, words) => log.prompt(`${words}\n--- Content from referenced files ---\n${LONG}`),
  (log, words) => log.prompt(LONG, { displayContent: [{ text: words }] }),
  (log, words) => log.wait(2).add('user', [{ text: words }, IMAGE, { text: '<hook_context>Dry</hook_context>' }]),
];

const CALLS = [
  { name: 'read_file', args: { file_path: '/a.txt' }, output: LONG },
  { name: 'read_file', args: { file_path: '/a.png' }, output: 'An image', attached: [IMAGE] },
  { name: 'replace', args: { file_path: '/a.txt' }, output: '', resultDisplay: { fileDiff: '-a\n+b' } },
  { name: 'glob', error: 'No such folder', resultDisplay: 'Failed' },
  { name: 'mcp_garden_dig', output: { depth: 2 }, status: 'cancelled' },
  {
    name: 'run_shell_command',
    args: { command: 'ls' },
    output: `<untrusted_context>\nOutput: ${LONG}\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>`,
  },
];

const NOTICES = [
  (log) => log.add('error', '[API Error: quota]'),
  (log) => log.add('info', 'Request cancelled.'),
  (log) => log.add('info', ''),
  (log) => log.add('warning', LONG),
  (log) => log.add('something_new', 'x', { tokens: { input: 4 } }),
];

const EDITS = [
  (log) => log.compact(LONG),
  (log) => log.compact(LONG, { isInOneLine: true }),
  (log) => log.restate(),
  (log) => log.resume(),
  (log) => log.raw(log.header, { $set: { summary: 'Beans' } }),
  (log) => log.store({ ...log.last, tokens: { input: 9, output: 1 } }),
  (log, id) => log.raw({ $rewindTo: id }),
  (log, id) => log.raw({ $patch: { removeIds: [id] } }),
];
