// The credentials that say by their own shape what they are.

/** How each begins, what follows, and how much of that at least. */
const SHAPES: [prefix: string, body: string, least: number][] = [
  // Anthropic, OpenAI, OpenRouter and the many that copy them. A slug such as `sk-learn-intro` has no long run.
  ['sk-(?:ant|proj|or|svcacct|admin)-', '[\\w-]', 8],
  ['sk-(?=[\\w-]{0,40}(?:[A-Za-z\\d]{16}|…))', '[\\w-]', 16],
  // Stripe
  ['(?:[sr]k_(?:live|test)|whsec)_', '[A-Za-z\\d]', 10],
  // GitHub, GitLab
  ['gh[pousr]_', '[A-Za-z\\d]', 20],
  ['github_pat_|gl(?:pat|rt|dt)-', '[\\w-]', 20],
  // Slack
  ['xox[abeoprs]-|xapp-', '[\\w-]', 10],
  // AWS
  ['A[KS]IA', '[A-Z\\d]', 16],
  // Google
  ['AIza|GOCSPX-|ya29\\.|1//0', '[\\w-]', 24],
  // npm, Hugging Face, Groq, Replicate, DigitalOcean, Shopify, Notion, Linear, Supabase, xAI, Perplexity
  ['(?:npm|hf|gsk|r8|do[opr]_v1|shp(?:at|ss|ca)|ntn|secret|lin_api|sbp|sk)_|(?:xai|pplx)-', '[A-Za-z\\d]', 30],
  // PyPI, NVIDIA, Tavily, Tailscale, age
  ['pypi-AgE|nvapi-|tvly-|tskey-|AGE-SECRET-KEY-', '[\\w-]', 20],
  // SendGrid
  ['SG\\.[\\w-]{22}\\.', '[\\w-]', 20],
  // Telegram and Discord bots
  ['(?:bot)?\\d{8,12}:AA', '[\\w-]', 30],
  ['(?:bot)?\\d{8,12}:(?=[\\w-]{35}(?![\\w-]))', '[\\w-]', 35],
  ['[MNO][\\w-]{23,27}\\.[\\w-]{6}\\.', '[\\w-]', 27],
  // A JSON web token
  ['eyJ[\\w-]{8,512}\\.eyJ|eyJ(?=[\\w.-]{1,80}…)', '[\\w.-]', 8],
];

/** Not inside a word, though an escape such as `\n`, `%3D` or a colour code may end just before. */
const START = String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}|\\u[\da-f]{4}|\[[\d;]{0,16}m))`;

/** A title can end in the middle of a token, so any length will do before an ellipsis. */
const shapes = SHAPES.map(([prefix, body, least]) => `(?:${prefix})(?:${body}{${least}}${body}*|${body}+(?=…))`);

export const KNOWN_TOKEN = new RegExp(`${START}(?:${shapes.join('|')})`, 'dg');
