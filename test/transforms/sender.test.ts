import { expect, test } from 'vitest';
import { header, user } from '../support/entries.js';
import { parse } from '../support/streams.js';

const block = (heading, fields) => `${heading}\n\`\`\`json\n${JSON.stringify(fields, null, 2)}\n\`\`\`\n\n`;
const senderOf = async (text, fields = {}) => (await parse([header(), user(1, text, fields)]))[1].sender;
const SENDER = 'Sender (untrusted metadata):';
const ANN = { id: '100', name: 'Ann' };

test.each([
  '[Telegram Ann (@ann) id:100 +2m Mon 2026-01-05 09:00 UTC] Note: hi',
  '[Telegram Garden id:-7 2026-01-05 09:00 UTC] Ann (100): hi\n[message_id: 7]',
  '[Signal Garden 2026-01-05 09:00 UTC] hi\n[from: Ann (100)]',
  '[Chat messages since your last reply]\n[Slack #garden 08:59] Bo (7): no\n\n[Current message - respond to this]\n[Slack #garden 09:00] Ann (100): hi',
  `${block(SENDER, { label: 'Ann (100)' })}hi`,
  `${block('Conversation info (untrusted metadata):', { sender_id: 100, sender: 'ann' })}${block(SENDER, { name: 'Ann' })}hi`,
  `${block('Conversation info: ⟦openclaw:ctx⟧', { sender: ANN })}${block('Reply target: ⟦openclaw:ctx⟧', { sender: 'Bo' })}hi`,
  `${block(SENDER, ANN)}${block(SENDER, { id: '1', name: 'Typed by Ann' })}hi`,
])('the sender of %j is in its envelope', async (text) => {
  expect(await senderOf(text)).toEqual(ANN);
});

test.each([
  'Ann (100): hi',
  '[Mon 2026-01-05 09:00 UTC] Note: hi',
  '[Telegram Garden id:-7 2026-01-05 09:00 UTC] hi',
  `What is this?\n${block(SENDER, ANN)}`,
  `${block(SENDER, { label: 'cli', id: 'cli' })}hi`,
  `${SENDER}\n\`\`\`json\n{broken\n\`\`\`\nhi`,
])('%j names no one', async (text) => {
  expect(await senderOf(text)).toBeUndefined();
});

test('the stored sender comes before any in the text', async () => {
  const stored = { __openclaw: { senderId: '7', senderName: 'Bo' } };
  expect(await senderOf(`${block(SENDER, ANN)}hi`, stored)).toEqual({ id: '7', name: 'Bo' });
});
