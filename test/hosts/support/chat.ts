// Plays a script in one agent's Telegram chat, and collects what the chat, the model, the hooks and the transcript got.
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { zstdDecompressSync } from 'node:zlib';
import { refuse, startMessagesApi } from '../../runtime/support/messages-api.js';
import { CHATS, createOpenClaw } from './openclaw.js';
import { startTelegram } from './telegram.js';

/** What comes later than this is not lost: it shows up in the next script, and fails that. */
const SETTLE_MS = 500;

const TURN_MS = 240_000;

export async function startChats() {
  /** The scripts that are playing, by agent. When both are, the SDK's header says whose a request is. */
  const playing = {};
  let replies = 0;
  const api = await startMessagesApi((body) => {
    // The gateway asks for these by itself, at times of its own.
    if (JSON.stringify(body.system ?? '').includes('Activity recap')) return refuse(400, 'No recaps.');
    return (playing[body.sdkSessionId ? 'sdk' : 'builtin'] ?? playing.sdk)(body);
  });
  const telegram = await startTelegram();
  const claw = await createOpenClaw(api.url, telegram.url);
  const seen = Object.fromEntries(
    Object.keys(CHATS).map((agent) => [agent, { chat: 0, hooks: 0, entries: new Set() }]),
  );
  /** The tokens of each reply that was sent whole, by agent. */
  const billed = { builtin: [], sdk: [] };

  const hooksOf = (agent) =>
    claw
      .hooks()
      .filter(({ agentId }) => agentId === agent)
      .slice(seen[agent].hooks);
  const chatOf = (agent) => telegram.received(CHATS[agent]).slice(seen[agent].chat);

  /** A step is a reply, or a function that returns one. It waits for `messages`, the text `last`, and `turns` to end. */
  async function play(
    agent,
    text,
    script = [],
    { messages = 1, last = '', turns = Math.min(script.length, 1), act } = {},
  ) {
    const requests = [];
    const write = (words) => telegram.write(CHATS[agent], words);
    const shown = async (pattern) => {
      const isShown = () => telegram.drafts[CHATS[agent]]?.some((draft) => pattern.test(draft));
      // A draft that never comes fails the test's own check.
      for (const deadline = Date.now() + 30_000; !isShown() && Date.now() < deadline;) await sleep(100);
    };
    playing[agent] = async (body) => {
      const given = script[requests.push(body) - 1] ?? refuse(400, 'The script has ended.');
      const step =
        typeof given === 'function' ? await given({ write, shown, entries: () => entriesOf(claw, agent) }) : given;
      const tokens = { input: 100 * requests.length, output: 10, cacheRead: 1000, cacheWrite: 40 };
      if (step.content) billed[agent].push(tokens);
      return { tokens, id: `msg_${++replies}`, ...step };
    };
    write(text);
    await act?.({ write, chat: () => chatOf(agent) });
    const isOver = () =>
      chatOf(agent).length >= messages &&
      chatOf(agent).join().includes(last) &&
      hooksOf(agent).filter(({ hook }) => hook === 'agent_end').length >= turns;
    for (const deadline = Date.now() + TURN_MS; !isOver() && Date.now() < deadline;) await sleep(100);
    const hasEnded = isOver();
    await sleep(SETTLE_MS);
    delete playing[agent];

    const entries = entriesOf(claw, agent).filter(({ id }) => !seen[agent].entries.has(id));
    const played = {
      requests,
      chat: chatOf(agent),
      drafts: telegram.drafts[CHATS[agent]]?.splice(0) ?? [],
      hooks: hooksOf(agent),
      entries,
    };
    seen[agent].chat += played.chat.length;
    seen[agent].hooks += played.hooks.length;
    for (const { id } of entries) seen[agent].entries.add(id);
    if (!hasEnded) throw new Error(`"${text}" ended in ${JSON.stringify(played.chat)}:\n${claw.log.slice(-2000)}`);
    return played;
  }

  return {
    claw,
    billed,
    play,
    async start(env) {
      await claw.stopGateway();
      // Every approver is told of an approval, also in a chat where no script was playing.
      for (const [agent, own] of Object.entries(seen)) own.chat += chatOf(agent).length;
      telegram.isPolled = false;
      claw.startGateway(env);
      const hasFailed = () => !claw.isRunning() || claw.log.includes('channel exited');
      while (!hasFailed() && !telegram.isPolled) await sleep(100);
      if (hasFailed()) throw new Error(`The gateway did not start:\n${claw.log}`);
    },
    async close() {
      await claw.remove();
      api.close();
      telegram.close();
    },
  };
}

export function entriesOf(claw, agent) {
  const database = new DatabaseSync(path.join(claw.state, 'agents', agent, 'agent/openclaw-agent.sqlite'), {
    readOnly: true,
    timeout: 10_000,
  });
  try {
    const rows = database.prepare('SELECT * FROM transcript_events ORDER BY seq').all();
    return rows.map((row) => JSON.parse(row.event_json ?? zstdDecompressSync(row.event_zstd)));
  } finally {
    database.close();
  }
}
