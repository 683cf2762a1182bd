import { expect, test } from 'vitest';
import { appColumns } from '../../src/render/app-column.js';
import { DocumentView } from '../../src/render/document.js';
import { htmlMarkup } from '../../src/render/html/conversation.js';
import { htmlProse } from '../../src/render/html/prose.js';
import { markdownMarkup } from '../../src/render/markdown/conversation.js';
import { markdownProse } from '../../src/render/markdown/prose.js';
import { readProse } from '../../src/render/prose.js';
import { ConversationView } from '../../src/render/text/conversation.js';
import { Calendar } from '../../src/reports/calendar.js';
import { call as toolCall, header, jsonl, message, reply as answer, result, user } from '../support/entries.js';
import { adapterOf, stateFolder } from '../support/store.js';
import { parse } from '../support/streams.js';
import { ask, run, say, session, use } from '../turns/script.js';

const calendar = new Calendar('UTC');
const VIEWS = {
  text: () => new ConversationView({ width: 100, hasColour: false, calendar }),
  html: () => new DocumentView(htmlMarkup, calendar),
  markdown: () => new DocumentView(markdownMarkup, calendar),
};
const mirror = (text) => say(text, { provider: 'openclaw', model: 'delivery-mirror', usage: undefined });

test.each(Object.keys(VIEWS))('%s names speakers, reads sent messages as such and folds repeats', async (name) => {
  const entries = session('s', [
    ask('Hello', { __openclaw: { senderId: '7', senderName: 'Ada' } }),
    run('ls', 'beans.txt'),
    say('[[reply_to_current]] Only once'),
    mirror('Only once'),
    mirror('News of its own'),
    ask('[cron:7 Nightly] Back up\nCurrent time: now\n\nNobody is present.'),
    use('message', { action: 'send', channel: 'telegram', target: '42', message: 'All well' }, '{"messageId": 1}'),
  ]);
  const again = entries.slice(2, 4).map((entry) => ({ ...entry, id: `${entry.id}b` }));
  const view = VIEWS[name]();
  const text = (await parse(jsonl([...entries, ...again]))).map((event) => view.render(event)).join('') + view.finish();
  expect(text).toMatch(
    /user Ada[^]*delivered as above[^]*News of its own[^]*Nightly: Back up[^]*to telegram 42[^]*All well[^]*stored again/,
  );
  expect([text.match(/Only once/g).length, text.match(/beans\.txt/g).length]).toEqual([1, 1]);
  expect(text).not.toMatch(/messageId|"action"/);
  expect(text.includes('Nobody is present')).toBe(name === 'html');
});

test('a repeat whose first copy is not shown is not folded', async () => {
  const [, , reply] = session('s', [ask('a'), say('Only once')]);
  const repeat = (await parse(jsonl([reply, { ...reply, id: 'again' }]))).find(({ duplicate }) => duplicate);
  expect(VIEWS.text().render(repeat)).toContain('Only once');
});

test("the record of a wrapped tool's inner call is not one of the adapter's messages", async () => {
  const [call, answer] = use('tool_call', { id: 'exec', args: {} });
  const record = (n) => message(n, 'custom', { customType: 'openclaw.nested-tool.v1', content: 'x' });
  const adapter = adapterOf(stateFolder({ 's.jsonl': session('s', [ask('a'), call, answer, record]) }));
  expect((await adapter.messages('s')).map(({ role }) => role)).toEqual(['user', 'assistant']);
});

test.each(['&#27;', '&#x1b;', '&#X202E;', '&#0000027;', '&#x9b;', '&#7;'])(
  '%s is no control character in a page',
  (entity) => {
    const text = `a${entity} **${entity}** [${entity}](https://example.com/${entity} "${entity}")\n\n# ${entity}`;
    const decoded = htmlProse(text).markup.replace(/&#(x?)([\da-f]+);/gi, (_, x, n) =>
      String.fromCodePoint(parseInt(n, x ? 16 : 10)),
    );
    // oxlint-disable-next-line no-control-regex
    expect(decoded + markdownProse(text)).not.toMatch(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]/);
  },
);

test('a long run of blanks or marks is not given to the lexer', () => {
  expect([' ', '\t', '\u00a0'].map((blank) => readProse(`a${blank.repeat(5000)}b`))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(readProse(`http://a${')'.repeat(5000)}`)).toBeUndefined();
  expect(readProse('a        b')).toHaveLength(1);
});

test("lists have each app's badge only where there are several", () => {
  const rows = [{ app: 'openclaw' }, { app: 'pi' }];
  expect(appColumns(rows.slice(0, 1))).toEqual([]);
  expect(appColumns(rows)[0].cell(rows[0])).toMatch(/^\S+ openclaw$/);
});

async function documentOf(name, entries) {
  const view = VIEWS[name]();
  return (await parse(jsonl([header(), ...entries]))).map((event) => view.render(event)).join('') + view.finish();
}

const saying = (text, ...calls) => [{ type: 'text', text }, ...calls];
/** What is left of a Markdown document with its folds closed. */
const inView = (markdown) => markdown.replace(/(?<=<\/summary>)[^]*?<\/details>/g, '');

test("a turn's steps are one line between its prompt and its reply", async () => {
  const entries = [
    user(1, 'Mend the hose'),
    answer(2, saying('Looking.', toolCall('a'), toolCall('b', '<i>read'))),
    result(3, 'a', 'leak', { isError: true }),
    answer(5, [], { stopReason: 'error', errorMessage: 'Overloaded' }),
    answer(6, [toolCall('c')]),
    result(67, 'c'),
    answer(68, 'Mended.', { stopReason: 'stop' }),
    user(70, 'Thanks'),
    answer(71, 'Welcome.', { stopReason: 'stop' }),
  ];
  const markdown = await documentOf('markdown', entries);
  expect(inView(markdown).match(/^(?:## .*|<summary>.*|[A-Z].*)/gm)).toEqual([
    '## user',
    'Mend the hose',
    '<summary>3 steps · 1 failed · 1 with no result · 1 min 5 s</summary>',
    '## assistant',
    'Mended.',
    '## user',
    'Thanks',
    '## assistant',
    'Welcome.',
  ]);
  expect(markdown).toMatch(/Looking\.[^]*leak[^]*Overloaded/);
  const html = await documentOf('html', entries);
  expect([html.match(/<article/g).length, html.match(/class="steps"/g).length]).toEqual([4, 1]);
  expect(html).toContain('exec ×2, &lt;i&gt;read');
});

test('what was sent, and the last words of a turn with no reply, stay in view', async () => {
  const send = toolCall('b', 'message', { action: 'send', channel: 'telegram', target: '42', message: 'All well' });
  const markdown = await documentOf('markdown', [
    user(1, 'Report'),
    answer(2, saying('Looking.', toolCall('a'))),
    result(3, 'a'),
    answer(4, [send]),
    result(5, 'b'),
    user(6, 'Again'),
    answer(7, saying('Still well.', toolCall('c'))),
  ]);
  expect(inView(markdown).match(/Looking|All well|Still well/g)).toEqual(['All well', 'Still well']);
  expect(markdown.match(/Still well/g)).toHaveLength(1);
});
