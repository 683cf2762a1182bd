// Claude's model ids: `claude-sonnet-4-5-20250929`, on Vertex `claude-sonnet-4-5@20250929`, and on Bedrock
// `us.anthropic.claude-sonnet-4-5-20250929-v1:0`. The SDK lets any of them end in an option, such as `[1m]`.

const BEDROCK = /(?:.*\banthropic\.(?=claude-))?/;
const VERSION = /(?:-v\d+(?::\d+)?(?<=claude-.*))?/;
const ID = new RegExp(
  String.raw`^${BEDROCK.source}(?<name>.+?)${VERSION.source}(?<date>[-@]\d{8})?${VERSION.source}(?<option>\[\w+\])?$`,
);

/** Before 4.1, an alias is not just the id without its date, and two models of Claude 3 have none. */
const OLD_ALIASES = new Map([
  ['claude-opus-4', 'claude-opus-4-0'],
  ['claude-sonnet-4', 'claude-sonnet-4-0'],
  ['claude-3-7-sonnet', 'claude-3-7-sonnet-latest'],
  ['claude-3-5-sonnet', 'claude-3-5-sonnet-latest'],
  ['claude-3-5-haiku', 'claude-3-5-haiku-latest'],
  ['claude-3-opus', 'claude-3-opus-latest'],
]);

/** Anthropic's undated id for a dated model, if it has one. Bedrock has no such ids of its own. */
export function aliasOf(model: string): string | undefined {
  const { name = '', date, option = '' } = ID.exec(model)?.groups ?? {};
  if (date === undefined) return undefined;
  const alias = OLD_ALIASES.get(name) ?? (name.startsWith('claude-3-') ? undefined : name);
  return alias && alias + option;
}

/** What all the ids of one model have in common. */
export function familyOf(model: string): string {
  return (ID.exec(model)?.groups?.name ?? model).replace(/-(?:0|latest)$/, '');
}
