// Random sessions of OpenCode, as the lines that its source gives or as an export.
import { OpenCodeSession, tokens } from '../../bench/opencode-store.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

const PICTURE = { type: 'file', mime: 'image/png', url: 'data:image/png;base64,AAAA' };
const ABORTED = { error: { name: 'MessageAbortedError', data: { message: 'Aborted' } } };

const RESULTS = [
  { output: LONG, metadata: { output: LONG, exit: 3 } },
  { output: '', metadata: { exit: null } },
  { output: 'Read', attachments: [PICTURE] },
  { output: 'Edited', metadata: { diff: '-a\n+b' } },
  { error: 'No such file' },
];

const ASIDES = [
  (session, counts) =>
    session.prompt({ type: 'compaction' }).start({ summary: true }).say('Beans so far').finish(counts),
  (session) =>
    session
      .prompt({ type: 'text', synthetic: true, text: 'The following tool was executed by the user' })
      .reply()
      .call('bash', { command: 'ls' })
      .result({ output: LONG })
      .complete(),
  (session) =>
    session.prompt(PICTURE, { type: 'text', synthetic: true, text: LONG }).start().say('So').complete(ABORTED),
  (session) => session.prompt('Go').start().call('bash', { command: 'sleep 9' }).complete(ABORTED),
  (session) =>
    session
      .prompt({ type: 'subtask', prompt: 'Review' })
      .reply()
      .complete({ error: { name: 'APIError' } }),
  (session, counts) => session.start().part({ type: 'something-new', tokens: counts }).finish(counts),
  (session, counts) => session.start().say('One').step(counts).say('Two').finish(counts),
];

export function randomOpenCodeSession(random, part) {
  const version = random.pick(['0.5.29', '1.2.27', '1.19.5']);
  let session = new OpenCodeSession(`ses_${part}`, { time: 1.8e12 + part * 1e6, version, providerID: 'openai' });
  const counts = () => ({
    ...tokens(...tokensOf(random), random.below(2)),
    ...(random.chance(0.3) && { total: undefined }),
  });
  for (let turn = random.below(3); turn >= 0; turn--) {
    session.prompt(random.pick(WORDS));
    for (let calls = random.below(4); calls > 0; calls--) {
      session.start().say(random.pick(WORDS), 'reasoning');
      session.call(random.pick(['bash', 'edit']), { command: random.pick(WORDS) }).result(random.pick(RESULTS));
      session.finish(counts(), random.below(2) / 8);
    }
    session.answer(random.pick(WORDS), counts());
    if (random.chance(0.7)) random.pick(ASIDES)(session, counts());
    if (turn === 1 && random.chance(0.3)) session = session.update({ title: 'Beans' }).fork(`ses_${part}_fork`);
  }
  return session;
}

export function randomOpenCodeLog(random, part) {
  const { info: session, messages } = randomOpenCodeSession(random, part);
  if (random.chance(0.15)) return { lines: [{ info: session, messages }] };
  const lines = messages.flatMap(({ info, parts }) => [
    { opencode: 'message', info },
    ...parts.map((one) => ({ opencode: 'part', part: one })),
    {
      opencode: 'end',
      id: info.id,
      created: info.time.created,
      isUndone: random.chance(0.1),
      isLate: random.chance(0.1),
    },
  ]);
  return { lines: [{ opencode: 'session', info: session, origin: random.pick([undefined, 'ses_0']) }, ...lines] };
}
