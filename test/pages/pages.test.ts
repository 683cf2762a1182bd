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
  await page.locator('.steps > summary').click();
  for (const [fold, text] of [
    ['thinking', 'pondering'],
    ['edit', '+thyme'],
  ]) {
    expect(await page.getByText(text).isVisible()).toBe(false);
    await page.locator('.step summary', { hasText: fold }).click();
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
  expect(await page.locator('script, img, [onerror], a[href]:not([href^="https:"], [href^="#"])').count()).toBe(0);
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

const DAY = 86_400;
const onDay = (id, day, cwd, fields = {}) => [
  header(id, { cwd, timestamp: at(day * DAY) }),
  user(day * DAY + 1, `Work of day ${day}`),
  reply(day * DAY + 2, 'ok', fields),
];

test('the usage page leads with the money, and a project leads to a session that `show` opens', async (context) => {
  const dir = tempFolder({
    'a.jsonl': onDay('0199aaaa-1111-7000', 0, '/code/shop'),
    'b.jsonl': onDay('0199aaaa-2222-7000', 1, '/code/site', { usage: { input: 9, cost: { total: 0.5 } } }),
    'c.jsonl': onDay('0199aaaa-3333-7000', 1.5, '/code/other', { model: 'odd', usage: { input: 9 } }),
  });
  const { page } = await open(
    context,
    clawparse(['usage', '--dir', dir, '--format', 'html', '--timezone', 'UTC']).stdout,
  );
  expect(await page.locator('main').innerText()).toMatch(
    /^Usage, 2026-03-01 to 2026-03-02\s+\$0\.7500\+ incomplete\s+\$0\.5000\+ on 2026-03-02, ▲ up 100% from \$0\.2500[^]*Top projects[^]*Apps[^]*No price for/,
  );
  const detail = page.locator('.detail:visible');
  expect(await detail.count()).toBe(0);
  await page.locator('.rankings a', { hasText: '/code/site' }).click();
  await detail.getByText('Work of day 1').click();
  const [, ...words] = (await detail.locator('code').last().textContent()).split(' ');
  expect(words.slice(0, 2)).toEqual(['show', '0199aaaa-2']);
  expect(clawparse(words).stdout).toContain('/code/site');
  await detail.getByText('Close').click();
  await page.locator('td a', { hasText: '2026-03-01' }).click();
  expect(await detail.innerText()).toMatch(/\$0\.2500[^]*Work of day 0/);
});

test("the usage page's details do not grow with the store", () => {
  const files = Array.from({ length: 600 }, (_, n) => [`${n}.jsonl`, onDay(`s${n}`, n / 100, `/code/${n}`)]);
  const html = pageOf('usage --by session', Object.fromEntries(files));
  const details = new Set(html.match(/(?<= id=")detail-\d+/g));
  expect(details.size).toBeLessThan(250);
  expect(html.match(/(?<=href="#)detail-\d+/g).filter((link) => !details.has(link))).toEqual([]);
  expect(html).not.toContain('>incomplete<');
});
