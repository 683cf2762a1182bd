// The only code that fetches prices.
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { isObject, messageOf, tryParse, type JsonObject } from '../../transforms/json-fields.js';
import { causeOf } from '../disk/errors.js';
import { pricedEntries } from './litellm.js';
import { storedListPath, writeStoredList } from './stored-list.js';

const LITELLM_URL = 'https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json';
const MAX_MIB = 16;
const TIMEOUT_MS = 30_000;

export interface PriceUpdateOptions {
  /** A URL or a file, with a list in LiteLLM's format. By default, LiteLLM's own. */
  from?: string | undefined;
  /** For the whole download. By default 30 seconds. */
  timeoutMs?: number | undefined;
}

export interface PriceUpdate {
  from: string;
  /** Where the list is stored. */
  path: string;
  updatedAt: string;
  /** How many have a price. */
  models: number;
}

/** Stores a price list, for every later estimate. On any fault it throws, and the stored list stays as it was. */
export async function updatePrices(options: PriceUpdateOptions = {}): Promise<PriceUpdate> {
  const { from: source = LITELLM_URL, timeoutMs = TIMEOUT_MS } = options;
  const isUrl = /^https?:\/\//i.test(source);
  // A URL's password or query can be a secret.
  const from = isUrl ? source.replace(/(?<=\/\/)[^/]*@|[?#].*/g, '') : resolve(source);
  const path = storedListPath();
  let step = `Cannot use the prices at ${from}`;
  try {
    const models = parse(await (isUrl ? download(source, timeoutMs) : readText(createReadStream(from))));
    const updatedAt = new Date().toISOString();
    step = `Cannot write ${path}`;
    writeStoredList({ from, updatedAt, models });
    return { from, path, updatedAt, models: Object.keys(models).length };
  } catch (error) {
    throw new Error(`${step}: ${causeOf(error)}. The prices in use are unchanged.`, { cause: error });
  }
}

async function download(source: string, timeoutMs: number): Promise<string> {
  const url = new URL(source);
  if (url.username || url.password) throw new Error('a URL cannot hold a password');
  const signal = AbortSignal.timeout(timeoutMs);
  let hasAnswered = false;
  try {
    const response = await fetch(url, { signal });
    hasAnswered = true;
    if (response.ok) return response.body ? await readText(response.body) : '';
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  } catch (error) {
    if (signal.aborted) throw new Error(`the download took more than ${timeoutMs / 1000} seconds`);
    // That is how fetch reports a fault of the network.
    if (!(error instanceof TypeError)) throw error;
    const cause = messageOf(error.cause ?? error) || 'no connection';
    throw new Error(hasAnswered ? `the download was cut short (${cause})` : `the request failed (${cause})`);
  }
}

async function readText(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_MIB} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parse(text: string): JsonObject {
  if (text.trim() === '') throw new Error('it is empty');
  const list = tryParse(text);
  if (list === undefined) throw new Error(/^\s*\{/.test(text) ? 'its JSON is cut short or damaged' : 'it is not JSON');
  const models = isObject(list) ? pricedEntries(list) : {};
  if (Object.keys(models).length > 0) return models;
  throw new Error("it has no model with LiteLLM's input_cost_per_token and output_cost_per_token");
}
