import { createHash, generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Redactor } from '../../transforms/redact/redactor.js';
import { clip } from '../../transforms/rules/clip.js';

const masked = (value) => new Redactor().redact(value);
const base64 = (seed, length) => createHash('shake256', { outputLength: length }).update(`${seed}`).digest('base64');
const armor = (edge, label) => `-----${edge} ${label}-----`;
const body = (seed, width = 64) => base64(seed, 160 + (seed % 48)).match(new RegExp(`.{1,${width}}`, 'g'));

function block(label, lines, headers = []) {
  return { head: [armor('BEGIN', label), ...headers], lines, foot: [armor('END', label)] };
}

const KINDS = {
  pem: (seed) => block('PRIVATE KEY', body(seed)),
  encrypted: (seed) =>
    block('RSA PRIVATE KEY', body(seed), ['Proc-Type: 4,ENCRYPTED', `DEK-Info: AES-128-CBC,${'0F'.repeat(16)}`, '']),
  openssh: (seed) => block('OPENSSH PRIVATE KEY', body(seed, 70)),
  pgp: (seed) => block('PGP PRIVATE KEY BLOCK', [...body(seed), '=x9Qz'], ['Comment: made up for a test', '']),
  putty: (seed) => ({ head: ['Private-Lines: 4'], lines: body(seed), foot: [`Private-MAC: ${'0f'.repeat(32)}`] }),
};

const each = (decorate) => (lines) => lines.map((line, at) => decorate(line, at + 8)).join('\n');
const LAYOUTS = {
  plain: (lines) => lines.join('\n'),
  crlf: (lines) => lines.join('\r\n'),
  flattened: (lines) => lines.join(' '),
  read: each((line, n) => `${`${n}`.padStart(6)}→${line}`),
  cat: each((line, n) => `${`${n}`.padStart(6)}\t${line}`),
  grep: each((line, n) => `/srv/kiln/deploy/certificates/tls.pem-${n}-${line}`),
  log: each((line, n) => `web-1  | 2026-01-05T09:00:${n}.000Z ${line}`),
  added: each((line) => `+${line}`),
  removed: each((line) => `-${line}`),
  yaml: each((line) => `    ${line}`),
  literals: each((line) => `  "${line}\\n" +`),
  builder: each((line) => `pem.append("${line}\\n");`),
  echo: each((line) => `echo '${line}' >> tls.pem`),
  escaped: (lines) => JSON.stringify(lines.join('\n')).replaceAll('/', '\\/'),
  escapedTwice: (lines) => JSON.stringify(JSON.stringify(lines.join('\r\n'))),
  listInText: (lines) => JSON.stringify(lines, null, 2),
  list: (lines) => lines,
  patch: (lines) => ({ hunks: [{ lines: lines.map((line) => `-${line}`) }] }),
  rows: (lines) => lines.map((content, line) => ({ kind: 'context', line, content })),
  blocks: (lines) => [lines.slice(0, 2), lines.slice(2)].map((part) => ({ type: 'text', text: part.join('\n') })),
};

const BEFORE = 'Here it comes';
const AFTER = ['Restart nginx now', '0f3a'.repeat(16), `ssh-ed25519 ${base64('public', 51)}`];

describe.each(Object.entries(LAYOUTS))('a key laid out as %s', (_, layOut) => {
  test.each([
    ['whole', ({ head, lines, foot }) => [...head, ...lines, ...foot]],
    ['cut before its end', ({ head, lines }) => [...head, ...lines.slice(0, 3)]],
    ['begun before the text', ({ lines, foot }) => [...lines.slice(1), ...foot]],
  ])('is masked when %s, and the text around it stays', (_, take) => {
    for (const kind of Object.values(KINDS)) {
      for (let seed = 0; seed < 48; seed += 5) {
        const key = kind(seed);
        const output = JSON.stringify(masked(layOut([BEFORE, ...take(key), ...AFTER]))).replaceAll('\\', '');
        for (const piece of key.lines.flatMap((line) => line.match(/.{8}/g) ?? [])) expect(output).not.toContain(piece);
        for (const text of [BEFORE, ...AFTER]) expect(output).toContain(text);
      }
    }
  });

  test('is not confused with a certificate or a public key', () => {
    for (const label of ['CERTIFICATE', 'PUBLIC KEY', 'PGP PUBLIC KEY BLOCK']) {
      const { head, lines, foot } = block(label, body(1));
      const value = layOut([...head, ...lines, ...foot]);
      expect(masked(value)).toEqual(value);
      const after = masked(layOut([armor('BEGIN', 'PRIVATE KEY'), body(2)[0], ...head, ...lines, ...foot]));
      expect(JSON.stringify(after).replaceAll('\\', '')).toContain(lines[0]);
    }
  });
});

test('the blocks of a message keep their shape, wherever they cut a key', () => {
  const { head, lines } = KINDS.pem(3);
  const text = [...head, ...lines.slice(0, 3)].join('\n');
  for (let cut = head[0].length; cut < text.length - 8; cut++) {
    const blocks = masked([text.slice(0, cut), text.slice(cut)].map((text) => ({ type: 'text', text })));
    expect(blocks.map((one) => one.type)).toEqual(['text', 'text']);
    expect(JSON.stringify(blocks).replaceAll('REDACTED', '')).not.toMatch(/[A-Za-z\d+/]{8}/);
  }
});

test.each([
  ['rsa', { modulusLength: 1024 }, 'pkcs1'],
  ['rsa', { modulusLength: 1024 }, 'pkcs8'],
  ['ec', { namedCurve: 'P-256' }, 'sec1'],
  ['ec', { namedCurve: 'P-256' }, 'pkcs8'],
  ['ed25519', {}, 'pkcs8'],
])('a %s key is known by its first bytes, and its public half stays (%#)', (algorithm, options, type) => {
  const { privateKey, publicKey } = generateKeyPairSync(algorithm, options);
  const pem = privateKey.export({ type, format: 'pem' }).trim();
  for (const key of [pem, privateKey.export({ type, format: 'der' }).toString('base64'), btoa(pem)]) {
    expect(masked(`data: ${key} and more`)).toBe('data: [REDACTED] and more');
  }
  const open = publicKey.export({ type: 'spki', format: 'pem' });
  expect(masked([open, btoa(open)])).toEqual([open, btoa(open)]);
});

test('words between the lines of a key stay', () => {
  const { head, lines } = KINDS.pem(3);
  expect(masked([`${head[0]} ${lines[0]}`, `It failed on ${lines[1]}`])).toEqual([
    '[REDACTED]',
    'It failed on [REDACTED]',
  ]);
});

test('a key that was clipped first is masked, though it has lost its END line', () => {
  const { head, lines, foot } = KINDS.pem(7);
  for (const layOut of [LAYOUTS.plain, LAYOUTS.cat, LAYOUTS.added, LAYOUTS.literals]) {
    for (const key of [[...head, ...lines], lines]) {
      for (const length of [80, 160, 200]) {
        const output = masked(clip(layOut([...key, ...foot]), length));
        for (const line of lines) expect(output).not.toContain(line.slice(0, 8));
      }
    }
  }
});

test.each([
  `if (pem.startsWith('${armor('BEGIN', 'PRIVATE KEY')}')) return pem.replace('${armor('END', 'PRIVATE KEY')}', '');`,
  `A key begins with ${armor('BEGIN', 'PRIVATE KEY')} and ends with ${armor('END', 'PRIVATE KEY')}.`,
  `${armor('BEGIN', 'PRIVATE KEY')}\n...\n${armor('END', 'PRIVATE KEY')}`,
])('leaves alone: %s', (text) => {
  expect(masked(text)).toBe(text);
});
