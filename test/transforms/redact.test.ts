import { describe, expect, test } from 'vitest';
import { redact } from '../../transforms/stages/redact.js';
import { Redactor } from '../../transforms/redact/redactor.js';
import { call, entry, header, reply, result, user } from '../support/entries.js';
import { parse, through } from '../support/streams.js';

const noise = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(10).slice(0, length);
const masked = (value) => new Redactor().redact(value);
const KEY = ['sk', 'ant', 'api03', noise(90)].join('-');
const pem = (edge) => `-----${edge} RSA ${'PRIVATE'} KEY-----`;

describe('masks', () => {
  test.each([
    KEY,
    `sk-${noise(48)}`,
    `gh${'p'}_${noise(36)}`,
    `github_${'pat'}_${noise(22)}_${noise(59)}`,
    `xox${'b'}-1234567890-${noise(24)}`,
    `AK${'IA'}${noise(16).toUpperCase()}`,
    `AI${'za'}${noise(35)}`,
    `123456789:${'AA'}${noise(33)}`,
    `ey${'J'}${noise(20)}.eyJ${noise(40)}.${noise(43)}`,
    ...['fw_', 'fw-', 'fpk_', 'fal_', 'fc-', 'am_', 'exa_', 'syt_', 'mem0_', 'hf_', 'AKID', 'LTAI'].map(
      (prefix) => prefix + noise(20),
    ),
    ...['dckr_pat_', 'CCIPAT_', 'glsa_', 'HRKU-AA', 'PMAK-', 'ATATT3', 'gAAAA', 'dp.st.dev.', 'hvs.', 'ABSK'].map(
      (prefix) => prefix + noise(44),
    ),
    `gl${'rt'}-${noise(30)}.01.${noise(9)}`,
    `ya${'29'}.a0.${noise(30)}`,
    `Fly${'V1'} fm2_${noise(50)},fm2_${noise(50)}`,
    `fal_${noise(7)}-${noise(7)}_${noise(7)}`,
    `ey${'J'}${noise(20)}.${noise(40)}.${noise(43)}`,
    `da${'pi'}${'0f'.repeat(16)}`,
    `abc8Q${'~'}${noise(34)}`,
    [pem('BEGIN'), noise(64), noise(8), pem('END')].join('\n'),
    [pem('BEGIN'), noise(64), noise(64)].join('\\n'),
  ])('a token by its shape, whatever stands before it (%#)', (token) => {
    for (const before of ['', 'use ', '"', '\\n', '\x1b[32m', 'q%3D', '鍵']) {
      expect(masked(`${before}${token} now`)).toBe(`${before}[REDACTED] now`);
    }
  });

  test.each([
    ['postgres://ada:#@db.example/app', 'p@ss!word'],
    ['redis://:#@localhost:6379', 'plain'],
    ['Authorization: Basic #', noise(20)],
    ['curl -H "X: Bearer #"', noise(30)],
    ['curl -u ada:# example.com', 'letmein'],
    ['export DB_PASSWORD=#', 'letmein'],
    ['aws_secret_access_key = #', `${noise(20)}/${noise(19)}`],
    ['{"apiKey": "#"}', noise(12)],
    ['{\\"password\\":\\"#\\"}', 'two words'],
    ['https://example.com/?access_token=#&page=2', noise(16)],
    ['login --password # --verbose', 'letmein'],
    ['DB_PASSWORD=# ./run', 'Ab1&x9z;Q7w'],
    ['Server=db;Password=#;Database=app', 'Xy7,kL9pQ2'],
    ['password: #, and then', 'p@ss,w0rd99'],
    ['postgres://bob:#@db/x', 'ab/cd9Xk2'],
    ['https://#@example.com/app.git', noise(40)],
    ['https://example.com/map?key=#&zoom=2', noise(32)],
    ['**API key:** #', noise(32)],
    ['token: `#`', noise(32)],
    ['os.environ["API_KEY"] = "#"', noise(32)],
    ['SECRET_KEY_BASE=#', noise(64)],
    ['ACME_KEY=#', noise(32)],
    ['<password>#</password>', 'letmein'],
    ['- name: API_TOKEN\n  value: #', noise(32)],
    ['openclaw config set gateway.auth.token #', noise(48)],
    ['{"type":"oauth","refresh":"#"}', `rt_${noise(40)}`],
    ['{"encryptKey": "#"}', noise(32)],
    ['{"encodingAESKey": "#"}', noise(43)],
    ['{"type": "api_key", "key": "#"}', noise(32)],
    ['key_material=#', noise(16)],
    ['x-pomerium-jwt-assertion: #', noise(16)],
    ["auth: { user: 'ada', pass: '#' }", 'letmein'],
    ['https://example.com/back?code=#&state=1', noise(20)],
    ['body: code=#&grant_type=x', noise(20)],
    ['{"cardNumber": "#"}', '4242 4242 4242 4242'],
    ['<add key="Password" value="#" />', 'letmein'],
    ['CVV=#', '123'],
    ['my app password is #.', 'qwer-tyui-opas-dfgh'],
    ["headers: { cookie: '#' }", `sid=${noise(20)}; theme=dark`],
    ['{\\"Cookie\\":\\"#\\"}', `sid=${noise(20)}`],
    ["req.setHeader('Cookie', '#')", `sid=${noise(20)}`],
    ['Cookie: #', `sid="${noise(20)}"; a=b`],
    ["'set-cookie': [#]", `'a=${noise(9)}; Path=/', 'b=${noise(9)}'`],
    ["curl -b '#' example.com", `sid=${noise(20)}`],
    ["Map { 'authorization' => 'Basic #' }", noise(20)],
    ['headers["Authorization"] = "Token #"', noise(20)],
    ['{&quot;Authorization&quot;:&quot;Basic #&quot;}', noise(20)],
    ['{\\\\\\"authorization\\\\\\": \\\\\\"#\\\\\\"}', noise(20)],
    ['Proxy-Authorization: Digest #\nHost: a', `username="ada", response="${noise(32)}"`],
    ['Authorization: AWS4-HMAC-SHA256 #', `SignedHeaders=host, Signature=${noise(32)}`],
    ['headers.set("X-Api-Key", "#")', noise(20)],
    ['mysql -u root -p# app', 'letmein'],
    ['sshpass -p # ssh pi', 'letmein'],
    ['machine example.com login ada password #', 'letmein'],
  ])('a secret by what stands beside it: %s', (template, secret) => {
    const once = masked(template.replace('#', secret));
    expect(once).toBe(template.replace('#', '[REDACTED]'));
    const again = new Redactor();
    again.redact(once);
    expect(again.masked).toBe(0);
  });

  test('a value by the name of its field, and a key that is a secret', () => {
    const secret = noise(12);
    const fields = (value, key) => ({
      password: value,
      env: [{ name: 'API_KEY', value }],
      argv: ['--token', value],
      rawHeaders: ['Host', 'example.com', 'Proxy-Authorization', value],
      smtp: { pass: value },
      [key]: 1,
    });
    expect(masked(fields(secret, KEY))).toEqual(fields('[REDACTED]', '[REDACTED]'));
  });

  test('a password that is a number, and a long value under a vague name', () => {
    const fields = {
      password: 12_345_678,
      cvv: 123,
      pass: 2048,
      max_tokens: 4096,
      auth: noise(40),
      access: 'read-only',
    };
    expect(masked(fields)).toEqual({ ...fields, password: '[REDACTED]', cvv: '[REDACTED]', auth: '[REDACTED]' });
  });

  test('what a title keeps of a secret, wherever it is cut', async () => {
    for (const secret of [KEY, `gh${'p'}_${noise(36)}`, `mysql://ada:${noise(30)}@db`]) {
      for (let padding = 20; padding < 78; padding++) {
        const events = await parse([header(), user(1, `${'語'.repeat(padding)}${secret}${'語'.repeat(60)}`)]);
        expect(JSON.stringify(masked(events))).not.toContain(noise(4));
      }
    }
  });
});

test.each([
  'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',
  '3f9a1c52-7b1e-4c0a-9d55-0e6f1a2b3c4d toolu_01X6nWbKzcg1PNVrfch88WUd',
  'a task-management-system-for-everyone with sk-learn-based-text-classifiers',
  'const token = readToken(2); password: string; max_tokens: 4096',
  'API_KEY=$API_KEY TOKEN="${TOKEN}" nextPageToken=CiAKGjBpNDd2Nmp2',
  'https://example.com:8080/@ada git@example.com:ada/app.git',
  'Bearer authentication is described below',
  'const ACME_KEY = process.env.ACME_SERVICE_KEY',
  'The API key: see below. **Password:** required. Set token limits with `mysql -p`',
  'http://[::1]:3000/@vite file://C:/Users/ada@home https://example.com/?key=value',
  'npm_config_registry hf_hub_download am_pm_format_24_hours fc-list sk_buff_head exa_search_tool',
  'call_9fceb02d0ae598e95dc9|fc_9fceb02d0ae598e95dc970b7 2026010509:00 ACCAPELLA',
  'pass=120 fail=0, PASS: test_login2, exit code=137, ["token", "password_reset"]',
  'Authorization: required for admins. authorization: req.headers.authorization2, cookie: chocolate chip',
  '"key": "agent:main:subagent:3f9a1c52-7b1e-4c0a-9d55-0e6f1a2b3c4d", public key: 9fceb02d0ae598e95dc970b74767',
  'git checkout -b fix-42; Cookie: sid=${SID}',
  'CACHE_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8 SSH_KEY=/home/ada/.ssh/id_ed25519_backup',
])('leaves alone: %s', (text) => {
  expect(masked(text)).toBe(text);
});

test('leaves image data whole', () => {
  const image = { type: 'image', data: `AAAA/AI${'za'}${noise(35)}+AAA` };
  expect(masked(image)).toEqual(image);
});

test('gets through a megabyte of near misses', () => {
  for (const piece of [
    'eyJ-',
    'sk-a.',
    '://a:',
    'token ',
    `${pem('BEGIN')} `,
    ' -u a',
    'mysql ',
    'curl "a b" ',
    'password: |\n',
    'identified by ',
    `${pem('END')} `,
    'set ',
    '_KEY=',
    '--a',
    'am_',
    'cookie:[',
    'authorization: a ',
    'password ',
    ' code=a',
    '\\',
    '1',
    'a',
    ' ',
  ]) {
    const text = piece.repeat(1e6 / piece.length);
    expect(masked(text).length).toBe(text.length);
  }
});

test('redact() reaches every part of every event, counts, and leaves its input as it was', async () => {
  const events = await parse([
    header(),
    user(1, KEY),
    reply(2, [{ type: 'thinking', thinking: KEY }, call('c1', 'exec', { deep: [{ er: KEY }] })]),
    result(3, 'c1', KEY, { details: { diff: KEY } }),
    entry(4, 'novel', { note: KEY }),
  ]);
  const before = JSON.stringify(events);
  const stage = redact();
  const after = JSON.stringify(await through(events, stage));
  expect(after).not.toContain(noise(8));
  expect(stage.masked).toBe(before.split('sk-ant').length - 1);
  expect(JSON.stringify(events)).toBe(before);
});

test('redact() refuses text', async () => {
  await expect(through([Buffer.from(KEY)], redact())).rejects.toThrow('takes events');
});
