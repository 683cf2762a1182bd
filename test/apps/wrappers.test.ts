import { describe, expect, test } from 'vitest';
import { splitPrompt } from '../../transforms/rules/wrappers.js';

const IMAGE = { type: 'image', mimeType: 'image/png' };

function split(texts, author?) {
  const blocks = [texts].flat().map((text) => (typeof text === 'string' ? { type: 'text', text } : text));
  const { words, context, isRelayed } = splitPrompt(blocks, author);
  const textsOf = (list) => list.map((block) => block.text ?? block.type);
  return { words: textsOf(words), context: textsOf(context), isRelayed };
}

describe('the words of a prompt', () => {
  test.each([
    ['<ide_selection>line 3</ide_selection>Prune the roses'],
    ['<ide_selection>line 3</ide_selection> Prune the roses'],
    ['<open_tabs count="2" note="a > b">a, b</open_tabs>\r\nPrune the roses'],
    ['Prune the roses\n\n<cursor-position line="4"/>'],
    ['Prune the roses <system-reminder>Be brief</system-reminder>'],
    [
      '<never_seen>1</never_seen><nor_this>2</nor_this>\nPrune the roses\n<last_one>3</last_one>\n<last_one>4</last_one>',
    ],
    ['<system-reminder>\nIt ends at </system-reminder>, they say.\n</system-reminder>\nPrune the roses'],
    [['<never_seen>1</never_seen>', 'Prune the roses', '<nor-this>2</nor-this>']],
    ['<garden_facts>wet</garden_facts>\n<user_query>\nPrune the roses\n</user_query>'],
    ['\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nPrune the roses\n'],
    ['<app_state>1</app_state>\n# Selected text:\nx\n## My request:\nPrune the roses'],
  ])('are found in %j', (texts) => {
    for (const author of [undefined, 'person', 'program']) {
      const { words, context, isRelayed } = split(texts, author);
      expect({ words, isRelayed }).toEqual({ words: ['Prune the roses'], isRelayed: false });
      expect(context.join()).not.toContain('Prune');
      expect(context).not.toEqual([]);
    }
  });

  test.each([
    '<div>Sale</div> why is this red?',
    '<div>\n<b>Sale</b>\n</div>\nWhy is this red?',
    '<task>Prune the roses</task>',
    '<bug_report>\nThe gate sticks\n</bug_report>',
    '<context>A garden</context>\n<task>Prune the roses</task>',
    '<RoseBed size={2} />\nWhy no render?',
    '<sl-badge>3</sl-badge>\nWhy is this red?',
    '<context-menu>Cut</context-menu>\nWhy is this red?',
    '<rose-bed class="wide">3</rose-bed>\nWhy is this red?',
    'Why is this red?\n<rose-bed>\n  <p>3</p>\n</rose-bed>',
    '<order_line>3</order_line> is not valid, why?',
    'Make sense of this:\n<order_line>3</order_line>',
    '<system-reminder> shows up in my logs',
    '# Plan\n\nPrune the roses ',
  ])('are all of %j', (text) => {
    expect(split(text)).toEqual({ words: [text], context: [], isRelayed: false });
  });

  test('are inside a wrapper that carries a message', () => {
    const from = (id, words) => `<teammate-message teammate_id="${id}" color="red">\n${words}\n</teammate-message>`;
    expect(split(`${from('a', 'Dig')}\n\n${from('b', 'Sow')}`)).toEqual({
      words: ['Dig\n\nSow'],
      context: [],
      isRelayed: true,
    });
    expect(split('<pasted_content id="0a1b">\nE42\n</pasted_content id="0a1b">\nWhat is it?').words).toEqual([
      'E42\n\nWhat is it?',
    ]);
  });

  test('depend on the author where there is only tagged text', () => {
    const goal = '<goal_context source="loop">\nGo on\n</goal_context>';
    expect(split(goal).words).toEqual([]);
    expect(split(goal, 'person').words).toEqual([goal]);
    for (const text of ['<skill>Dig</skill>', '<turn_ended>x</turn_ended>', '# AGENTS.md instructions for /a\n\nDig'])
      expect(split(text, 'program')).toMatchObject({ words: [], context: [text] });
  });

  test('keep their images, without the marks around them', () => {
    expect(split(['<image name=[Image #1]>', IMAGE, '</image>', 'Name it']).words).toEqual(['image', 'Name it']);
  });
});
