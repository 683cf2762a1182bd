// From the names in a log to the lists that may have the price, and the spellings that they may have it under.
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { BUNDLED, hasBundledList } from './bundled-list.js';

/** Servers that run a model on the user's own machine. Users name them freely, as in `ollama-gpu` or `my_lmstudio`. */
const LOCAL_SERVER =
  /ollama|lm[ _-]?studio|vllm|sglang|llama[._-]?(?:cpp|server|swap|file)|kobold|gpt4all|(?<![a-z])(?:local(?:ai|host|llm)?|o?mlx|jan|exo|tgi)(?![a-z])/i;
/** Runs on the user's machine too, but passes calls on. */
const PROXY = /proxy|gateway|router|litellm/i;
/** Only weights that were downloaded are named by a tag such as `:14b`, or by their file format. */
const LOCAL_MODEL = /:(?:latest|e?\d+(?:\.\d+|x\d+)?b|i?q\d)(?![a-z])|gguf|(?<![a-z])mlx(?![a-z])/i;

/** These makers sell the same models in mainland China, at other prices. */
const MAINLAND_TWINS = new Map([
  ['zai', 'zhipuai'],
  ['moonshotai', 'moonshotai-cn'],
  ['minimax', 'minimax-cn'],
  ['alibaba', 'alibaba-cn'],
]);
const MAINLAND = /(?<![a-z])cn(?![a-z])|china|zhipu|bigmodel|minimaxi|bailian/;

/** Each comes before the table's own patterns. */
const PROVIDERS = [
  ['zai', '^z[-.]?ai(?![a-z])|zhipu|bigmodel'],
  ['minimax', 'minimax'],
  ['alibaba', 'alibaba|dashscope|bailian|modelstudio'],
  ['fireworks', '^fireworks'],
  ['vercel-ai-gateway', '^vercel'],
  ...BUNDLED.providers,
];
const MAKERS = [
  ['aws', String.raw`^(?:[a-z-]+\.)?(?:anthropic|amazon|openai|meta)\.[a-z]`],
  ['zai', '^glm-'],
  ['alibaba', '^qwen'],
  ...BUNDLED.makers,
];

/** Each is applied to what the one before it left. */
const RESPELLINGS: [RegExp, string][] = [
  // Claude Code's option for a long context, and OpenRouter's for a host.
  [/\[\w+\]$|:(?:nitro|floor|exacto)$/, ''],
  // A gateway's prefix, or the start of a Bedrock ARN.
  [/^.*\//, ''],
  // Bedrock's region, maker and version.
  [/^(?:[a-z-]+\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\d+)?)?$/, '$1'],
  // Vertex's version.
  [/@\w+$/, ''],
  [/-(20\d\d)(\d\d)(\d\d)(?=[-:]|$)/, '-$1-$2-$3'],
  [/-20\d\d-\d\d-\d\d$/, ''],
  [/^(claude-.*\d)\.(?=\d)/, '$1-'],
  [/^((?:claude-|gpt-\d).*)-fast$/, '$1'],
];

/** Its maker's price does not apply to a model on the user's own machine. */
export function isLocal({ provider = '', model = '', api }: ServedBy): boolean {
  return api === 'ollama' || LOCAL_MODEL.test(model) || (LOCAL_SERVER.test(provider) && !PROXY.test(provider));
}

/** The model that answered, then the one that was asked for, which may be a router. */
export function modelsOf({ responseModel, model }: ServedBy): string[] {
  return [responseModel, model].filter((name) => name !== undefined);
}

/** From the most exact to the plainest. */
export function spellingsOf(model: string): string[] {
  const spellings = [model.toLowerCase().trim()];
  for (const [pattern, replacement] of RESPELLINGS) spellings.push(spellings.at(-1)!.replace(pattern, replacement));
  return [...new Set(spellings)];
}

/** A provider that the table does not know has a list of its own name, which a stored list may fill. */
export function listOf(provider: string): string {
  const name = provider.toLowerCase().trim();
  return hasBundledList(name) ? name : inRegionOf(name, firstMatch(PROVIDERS, name) ?? name);
}

export function makerOf(model: string): string | undefined {
  return firstMatch(MAKERS, model);
}

/** The provider's own first. A gateway or a subscription has none, and then the maker's is the best guess. */
export function* placesOf(provider: string, model: string): Generator<[list: string, model: string]> {
  const own = listOf(provider);
  const resold = Object.hasOwn(BUNDLED.fallbacks, own) ? BUNDLED.fallbacks[own]! : [];
  for (const spelling of spellingsOf(model)) {
    for (const list of [own, ...resold]) yield [list, spelling];
    // A proxy names where it sent the call, as in `groq/llama-3.3-70b`.
    const [, host, hosted] = /^([^/]+)\/(.+)$/.exec(spelling) ?? [];
    if (host && hosted && !hasBundledList(own)) yield [inRegionOf(provider, listOf(host)), hosted];
    const maker = makerOf(spelling);
    if (maker) yield [inRegionOf(provider, maker), spelling];
  }
}

function inRegionOf(provider: string, list: string): string {
  return (MAINLAND.test(provider.toLowerCase()) && MAINLAND_TWINS.get(list)) || list;
}

/** Whether the list is of a maker that has one for each region. */
export function isRegional(list: string): boolean {
  return MAINLAND_TWINS.has(list) || [...MAINLAND_TWINS.values()].includes(list);
}

function firstMatch(patterns: string[][], name: string): string | undefined {
  return patterns.find(([, pattern]) => new RegExp(pattern!).test(name))?.[0];
}
