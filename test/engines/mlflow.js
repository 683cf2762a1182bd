// Run by ./mlflow. Sends the sample state folder, and reads the traces back through MLflow's API.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CLI, scratchFolder } from '../../bench/support.js';

const START_SECONDS = 240;

const [bin, screenshot] = process.argv.slice(2);
const cwd = scratchFolder();
const env = {
  PATH: `${bin}:${process.env.PATH}`,
  HOME: cwd,
  DO_NOT_TRACK: 'true',
  MLFLOW_DISABLE_TELEMETRY: 'true',
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  OTEL_EXPORTER_OTLP_HEADERS: 'x-mlflow-experiment-id=0',
  OTEL_EXPORTER_OTLP_TIMEOUT: '120000',
};
fs.cpSync(new URL('../../fixtures/home', import.meta.url), path.join(cwd, 'logs'), { recursive: true });
const clawparse = (...args) =>
  JSON.parse(execFileSync(process.execPath, [CLI, ...args, '--dir', 'logs', '--json'], { cwd, env, stdio: 'pipe' }));

const probe = net.createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
probe.close();
const endpoint = `http://127.0.0.1:${port}`;
const flags = ['--backend-store-uri', 'sqlite:///mlflow.db', '--port', port, '--workers', '1'];
const server = spawn('mlflow', ['server', ...flags], { cwd, env, detached: true, stdio: ['ignore', 'ignore', 2] });

async function started() {
  for (let second = 0; second < START_SECONDS && server.exitCode === null; second++) {
    if (await fetch(`${endpoint}/health`).catch(() => {})) return;
    await setTimeout(1000);
  }
  throw new Error('MLflow did not start.');
}

async function api(route, body) {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`${endpoint}/api/3.0/mlflow/traces/${route}`, post);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function held() {
  const locations = [{ type: 'MLFLOW_EXPERIMENT', mlflow_experiment: { experiment_id: '0' } }];
  const { traces: listed } = await api('search', { locations, max_results: 500 });
  const traces = [];
  for (const { trace_id: id } of listed) traces.push((await api(`get?trace_id=${id}`)).trace);
  const spans = traces.flatMap((trace) => trace.spans);
  const valueOf = (span, key) => Object.values(span.attributes.find((one) => one.key === key)?.value ?? { none: 0 })[0];
  const sum = (key) => spans.reduce((total, span) => total + Number(valueOf(span, `gen_ai.usage.${key}`)), 0);
  const usages = listed.map(({ trace_metadata: metadata }) => JSON.parse(metadata['mlflow.trace.tokenUsage'] ?? '{}'));
  return {
    figures: { traces: traces.length, spans: spans.length, input: sum('input_tokens'), output: sum('output_tokens') },
    ownTotal: usages.reduce((total, { total_tokens: tokens = 0 }) => total + tokens, 0),
    longest: traces.toSorted((a, b) => b.spans.length - a.spans.length)[0].trace_info.trace_id,
  };
}

async function photograph(traceId) {
  const { chromium } = await import('playwright-core');
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, env });
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
  // With only loopback up, the page would take itself for offline, and ask its server for nothing.
  await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { value: true }));
  await page.goto(`${endpoint}/#/experiments/0/traces?startTimeLabel=ALL&selectedEvaluationId=${traceId}`);
  await page.getByText('Details & Timeline').click({ timeout: 60_000 });
  await page.getByText('execute_tool').first().waitFor();
  await page.screenshot({ path: screenshot });
  await browser.close();
}

try {
  await started();
  const { totals } = clawparse('usage');
  const send = (...args) => clawparse('export', 'otlp', '--endpoint', endpoint, '--content', '--estimate', ...args);
  const { traces, spans } = send('--state', 'otlp.json');
  const expected = { traces, spans, input: totals.totalTokens - totals.output, output: totals.output };
  assert.equal(send('--state', 'otlp.json').spans, 0);
  const first = await held();
  assert.deepEqual(first.figures, expected);
  assert.equal(first.ownTotal, totals.totalTokens);
  if (screenshot) await photograph(first.longest);

  assert.equal(send().spans, spans);
  const second = await held();
  assert.deepEqual(second.figures, expected);
  console.log('After one send, and after two, MLflow holds', expected);
  console.log(`Its own total of tokens is ${first.ownTotal} after one, and ${second.ownTotal} after two.`);
} finally {
  if (server.exitCode === null) process.kill(-Number(server.pid));
}
