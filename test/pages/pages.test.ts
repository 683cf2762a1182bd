import { expect, test } from 'vitest';
import { useBrowser } from '../support/browser.js';
import { clawparse } from '../support/cli.js';
import { at, call, conversation, header, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const open = useBrowser();
const pageOf = (command, files) =>
  clawparse([...command.split(' '), '--dir', tempFolder(files), '--format', 'html']).stdout;
const styleOf = (locator, name) => locator.evaluate((element, key) => getComputedStyle(element)[key], name);

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('a conversation has Markdown, folds, diffs and images, in light and dark', async (context) => {
  const html = pageOf('show s1', {
    'a.jsonl': [
      header(),
      user(1, '', { content: [{ type: 'image', mimeType: 'image/png', data: PIXEL }] }),
      reply(2, [{ type: 'thinking', thinking: 'pondering' }, { type: 'text', text: '**Basil**' }, call('c1', 'edit')]),
      result(3, 'c1', 'done', { details: { diff: '-mint\n+thyme' } }),
    ],
  });
  const { page } = await open(context, html, { colorScheme: 'light' });
  expect(await page.locator('strong').textContent()).toBe('Basil');
  expect(await page.locator('img').evaluate((image) => image.naturalWidth)).toBe(1);
  for (const [fold, text] of [
    ['thinking', 'pondering'],
    ['edit', '+thyme'],
  ]) {
    expect(await page.getByText(text).isVisible()).toBe(false);
    await page.locator('summary', { hasText: fold }).click();
    expect(await page.getByText(text).isVisible()).toBe(true);
  }
  expect(await styleOf(page.getByText('+thyme'), 'color')).not.toBe(await styleOf(page.getByText('-mint'), 'color'));
  const light = await styleOf(page.locator('body'), 'backgroundColor');
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await styleOf(page.locator('body'), 'backgroundColor')).not.toBe(light);
});

test.for([
  'show s1',
  'sessions',
  'usage --by session,model',
  'search ran',
  'tools --errors',
  'turns',
  'explain s1',
  'review --since 2026-03-01 --until 2026-03-02',
])("a stranger's text does nothing, and the page fits a phone: %s", async (command, context) => {
  const text = `"></title><script>ran=1</script><img src=x onerror=ran=1> [a](javascript:ran=1) ![b](https://example.invalid/b) ${'w'.repeat(300)}`;
  const image = { type: 'image', mimeType: 'image/svg+xml', data: PIXEL };
  const entries = [
    header('s1', { cwd: text }),
    user(1, text),
    reply(2, [{ type: 'text', text }, image, call('c1', text, { text })], { model: text }),
    result(3, 'c1', text, { isError: true, details: { diff: text } }),
  ];
  // Without its policy, so that the escaping alone is tested.
  const html = pageOf(command, { 'a.jsonl': entries }).replace('Content-Security-Policy', 'none');
  const { page, requests } = await open(context, html, { viewport: { width: 360, height: 700 } });
  expect(await page.locator('script, img, [onerror], a:not([href^="https:"])').count()).toBe(0);
  expect(await page.locator('main').textContent()).toContain('<script>ran=1');
  expect(await page.evaluate(() => [globalThis.ran, document.documentElement.scrollWidth])).toEqual([undefined, 360]);
  expect(requests).toEqual([]);
});

test('the usage page draws spend over time to scale, with the top models, jobs and sessions', async (context) => {
  const later = 9 * 86_400;
  const cron = [
    header('job', { timestamp: at(later) }),
    user(later + 1, '[cron:1 nightly] go'),
    reply(later + 2, 'ok'),
  ];
  const { page } = await open(context, pageOf('usage', { 'a.jsonl': conversation(), 'b.jsonl': cron }));
  const heights = await page
    .locator('.column')
    .evaluateAll((all) => all.map((one) => one.firstChild?.offsetHeight ?? 0));
  expect(heights).toHaveLength(10);
  expect(heights[0] / heights[9]).toBeCloseTo(2, 1);
  for (const [title, name] of [
    ['Top models', 'acme-large'],
    ['Top cron jobs', 'nightly'],
    ['Top sessions', 'Water the'],
  ]) {
    expect(await page.locator('section', { hasText: title }).textContent()).toContain(name);
  }
});
