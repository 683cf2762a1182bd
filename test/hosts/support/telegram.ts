// A scripted Telegram Bot API on loopback: people write to the bot, and what it sends them is kept.
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, serve } from '../../runtime/support/messages-api.js';

const BOT = { id: 123, is_bot: true, first_name: 'Gardener', username: 'gardener_bot' };

/** A status message, which the bot deletes some time after the turn. */
const PROGRESS = /^<b>Working/;

export const BOT_TOKEN = `${BOT.id}:made-up`;

export async function startTelegram() {
  const updates = [];
  /** The bot's messages, as they now stand. */
  const sent = [];
  const now = () => Math.floor(Date.now() / 1000);
  let lastId = 0;

  const methods = {
    getMe: () => BOT,
    getWebhookInfo: () => ({ url: '' }),
    getMyCommands: () => [],
    async getUpdates({ offset = 0 }) {
      bot.isPolled = true;
      while (updates[0]?.update_id < offset) updates.shift();
      const waiting = () => updates;
      for (let waits = 0; waits < 40 && waiting().length === 0; waits++) await sleep(25);
      return waiting();
    },
    sendMessage({ chat_id, text }) {
      const message = { message_id: ++lastId, date: now(), chat: { id: Number(chat_id), type: 'private' }, text };
      sent.push(message);
      (bot.drafts[chat_id] ??= []).push(text);
      return message;
    },
    editMessageText({ chat_id, message_id, text }) {
      (bot.drafts[chat_id] ??= []).push(text);
      return Object.assign(find(message_id), { text });
    },
    deleteMessage: ({ message_id }) => (find(message_id).isDeleted = true),
  };
  const find = (id) => sent.find(({ message_id }) => message_id === Number(id));

  const server = await serve(async (body, request, response) => {
    const result = await (methods[request.url.split('/').at(-1)] ?? (() => true))(body);
    answer(response, 200, { ok: true, result });
  });
  const bot = {
    ...server,
    isPolled: false,
    /** By chat, each text that was ever shown, also those that were then edited or deleted. */
    drafts: {},
    write(id, text) {
      const entities = text.startsWith('/')
        ? [{ type: 'bot_command', offset: 0, length: text.split(' ')[0].length }]
        : [];
      const from = { id, is_bot: false, first_name: 'Ada' };
      const message = { message_id: ++lastId, date: now(), chat: { id, type: 'private' }, from, text, entities };
      updates.push({ update_id: lastId, message });
    },
    received: (id) =>
      sent
        .filter(({ chat, isDeleted, text }) => chat.id === id && !isDeleted && !PROGRESS.test(text))
        .map(({ text }) => text),
  };
  return bot;
}
