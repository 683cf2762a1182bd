// A scripted OTLP/HTTP collector on loopback. It decodes JSON, and keeps other requests as bytes.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

const plain = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

const millis = (nanos) => Number(BigInt(nanos) / 1_000_000n);

function spansIn(body) {
  return JSON.parse(body).resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans[0].spans.map((span) => ({
      ...span,
      attributes: plain(span.attributes),
      resource: plain(resource.attributes),
      start: millis(span.startTimeUnixNano),
      end: millis(span.endTimeUnixNano),
    })),
  );
}

/** `answer` is given each request's number, from 1, and may return `{status, headers, body}`, or a promise of it. */
export async function startCollector(answer = (_number): unknown => undefined) {
  const collector = { endpoint: '', requests: [], spans: [], answer };
  async function serve(request, response) {
    const sent = await buffer(request);
    const bytes = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    const spans = request.headers['content-type'] === 'application/json' ? spansIn(bytes) : [];
    collector.requests.push({ url: request.url, headers: request.headers, bytes, spans, time: Date.now() });
    const { status = 200, headers = {}, body = '' } = (await collector.answer(collector.requests.length)) ?? {};
    if (status === 200 && body.length === 0) collector.spans.push(...spans);
    response.writeHead(status, headers).end(body);
  }
  const server = http.createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  collector.endpoint = `http://127.0.0.1:${server.address().port}`;
  return collector;
}
