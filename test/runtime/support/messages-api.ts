// A scripted Messages API on loopback. Each request takes the script's next step, or asks it if it is a function.
//
// A step is `say(...blocks)`, `refuse(status, message)`, or a reply with `breaks` set, which goes wrong in its last
// block: 'drop' closes the connection, 'error' sends an error event, and 'hang' never goes on.
import { once } from 'node:events';
import http from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const KEY = 'sk-made-up';

/** A string is a text block. */
export const say = (...blocks) => ({
  content: blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block)),
});
export const think = (thinking) => ({ type: 'thinking', thinking, signature: 'c2ln' });
export const use = (name, input = {}, id = `toolu_${name}`) => ({ type: 'tool_use', id, name, input });
export const refuse = (status, message, type = 'invalid_request_error') => ({ status, error: { type, message } });
export const tooLong = () => refuse(400, 'prompt is too long: 250000 tokens > 200000 maximum');

/** What the Nth reply costs, from 1. */
export const tokensOf = (n) => ({ input: 40 * n, output: 9 * n, cacheRead: 500 * n, cacheWrite: 30 * n });

export async function serve(handle) {
  const server = http.createServer((request, response) => {
    readAll(request)
      .then((body) => handle(JSON.parse(body || '{}'), request, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function answer(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export async function startMessagesApi(script) {
  const requests = [];
  let replies = 0;
  const server = await serve(async (body, request, response) => {
    if (request.url.includes('count_tokens')) return answer(response, 200, { input_tokens: 1 });
    const index = requests.push(body) - 1;
    Object.defineProperty(body, 'sdkSessionId', { value: request.headers['x-claude-code-session-id'] });
    const scripted = typeof script === 'function' ? await script(body, index) : script[index];
    const step =
      request.headers['x-api-key'] === KEY
        ? (scripted ?? refuse(400, 'The script has ended.'))
        : refuse(401, 'invalid x-api-key', 'authentication_error');
    if (step.error) return answer(response, step.status, { type: 'error', error: step.error });
    const reply = replyTo(body, step, ++replies);
    return body.stream ? stream(response, reply, step) : answer(response, 200, reply);
  });
  return { ...server, requests };
}

/** Like a model, it calls a tool by the name that it was offered. */
function replyTo(body, step, n) {
  const offered = (name) => body.tools?.find((tool) => tool.name === `mcp__openclaw__${name}`)?.name ?? name;
  const content = step.content.map((block) =>
    block.type === 'tool_use' && !step.isVerbatim ? { ...block, name: offered(block.name) } : block,
  );
  const tokens = { ...tokensOf(n), ...step.tokens };
  return {
    id: step.id ?? `msg_${n}`,
    type: 'message',
    role: 'assistant',
    model: step.model ?? body.model,
    content,
    stop_reason: step.stop ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn'),
    usage: {
      input_tokens: tokens.input,
      output_tokens: tokens.output,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
    },
  };
}

async function stream(response, { content, stop_reason, usage, ...head }, { breaks, pauseMs = 0, afterBlock }) {
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  for (const [index, block] of content.entries()) {
    const [empty, deltas] = piecesOf(block);
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    for (const delta of deltas) send('content_block_delta', { index, delta });
    if (breaks && index === content.length - 1) {
      if (breaks === 'hang') return;
      // A client that is still connecting would take the break for a failed request.
      await sleep(200);
      if (breaks === 'drop') return void response.destroy();
      send('error', { error: { type: 'api_error', message: 'The stream broke.' } });
      return void response.end();
    }
    send('content_block_stop', { index });
    if (pauseMs > 0) await sleep(pauseMs);
    await afterBlock?.();
  }
  send('message_delta', {
    delta: { stop_reason },
    usage: { output_tokens: usage.output_tokens },
  });
  send('message_stop');
  response.end();
}

/** A block's empty start, and its deltas: a word at a time. */
function piecesOf(block) {
  const words = (text, type, field) => text.split(/(?<= )/).map((word) => ({ type, [field]: word }));
  if (block.type === 'text') return [{ text: '' }, words(block.text, 'text_delta', 'text')];
  if (block.type === 'tool_use') {
    return [{ input: {} }, words(JSON.stringify(block.input), 'input_json_delta', 'partial_json')];
  }
  const signature = { type: 'signature_delta', signature: block.signature };
  return [{ thinking: '', signature: '' }, [...words(block.thinking, 'thinking_delta', 'thinking'), signature]];
}
