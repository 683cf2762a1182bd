// Credentials that are recognizable by their format alone.

/** Both cases and a digit, at a length that a name seldom has. */
const MIXED = String.raw`(?=[\w-]{20})(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{0,40}[a-z]`;
/** After a prefix that names also have, such as `am_`: that, or a long run, or a title's end. */
const RANDOM = String.raw`(?=${MIXED}|[\w-]{0,40}?(?:(?=[A-Za-z]{0,24}\d|[A-Za-z]{24})[A-Za-z\d]{12}|…))`;

/** How each begins, what follows, and how much of that at least. */
const SHAPES: [prefix: string, body: string, least: number][] = [
  // Anthropic, OpenAI, OpenRouter and the many that copy them. A slug such as `sk-learn-intro` has no long run.
  ['sk-(?:ant|proj|or|svcacct|admin)-', '[\\w-]', 8],
  [`sk-(?=${MIXED}|[\\w-]{0,40}(?:[A-Za-z\\d]{16}|…))`, '[\\w-]', 16],
  // Stripe
  ['(?:[sr]k_(?:live|test)|whsec)_', '[A-Za-z\\d]', 10],
  // GitHub, GitLab
  ['gh[pousr]_', '[A-Za-z\\d]', 10],
  ['github_pat_|GR1348941', '[\\w-]', 10],
  ['gl(?:pat|rtr?)-', '[\\w.=-]', 20],
  ['gl(?:dt|oas|cbt|ptt|ft|imt|agent|wt|soat|ffct)-', '[\\w-]', 20],
  // Slack
  ['(?:xoxe\\.)?xox[abeoprs]-|xapp-', '[\\w-]', 10],
  // AWS and Bedrock, Tencent, Alibaba, Yandex
  ['A[KSB]IA|ACCA|A3T[A-Z\\d]', '[A-Z\\d]', 16],
  ['ABSK|bedrock-api-key-', '[A-Za-z\\d+/=]', 28],
  [`(?:AKID|LTAI)${RANDOM}`, '[A-Za-z\\d]', 12],
  ['AQVN', '[\\w-]', 35],
  // Google
  ['AIza|GOCSPX-', '[\\w-]', 20],
  ['ya29\\.|1//0', '[\\w./+=-]', 10],
  // npm, Hugging Face, Groq, Replicate, DigitalOcean, Shopify, Notion, Linear, Supabase, xAI, Perplexity
  ['(?:npm|hf|gsk|r8|do[opr]_v1|shp(?:at|ss|ca)|ntn|secret|lin_api|sbp|sk)_|(?:xai|pplx)-', '[A-Za-z\\d]', 30],
  // PyPI, NVIDIA, Tavily, Tailscale, age
  ['pypi-AgE|nvapi-|tvly-|tskey-|AGE-SECRET-KEY-', '[\\w-]', 20],
  // Those above when shorter; Fireworks, fal, Firecrawl, AgentMail, Exa, Matrix, and memory and search services
  [
    `(?:(?:npm|hf|gsk|r8|sk|fw|fpk|fal|am|exa|syt|mem0|brv|retaindb)_|(?:fw|fc|hsk|pplx|pypi|tvly)-)${RANDOM}`,
    '[\\w-]',
    12,
  ],
  // Browserbase, Docker, Buildkite, CircleCI, Netlify, Datadog, Grafana, Apify, Hugging Face, Prefect, ReadMe,
  // RubyGems, Sourcegraph, Sentry, PlanetScale, Shippo, Duffel, Typeform, Clojars, Shopify, SettleMint, Sonar
  [
    `(?:bb_live|dckr_[po]at|bkua|CCIPAT|nfp|dd[pw]|glsa|apify_api|api_org|pnu|rdme|rubygems|sgp|sntryu|pscale_(?:tkn|pw|oauth)|shippo_(?:live|test)|duffel_(?:live|test)|tfp|CLOJARS|shppa|sm_[aps]at|sq[uap]|[sr]k_prod)_${RANDOM}`,
    '[\\w=-]',
    16,
  ],
  // Contentful, Heroku, Frame.io, Postman, Pulumi, New Relic, Brevo, Adobe, Flutterwave, Square,
  // Infracost, Scalingo
  [
    `(?:CFPAT|HRKU|fio-u|PMAK|pul|NR(?:AK|II|JS)|xkeysib|p8e|FLWSECK(?:_TEST)?|sq0(?:atp|csp)|ico|tk-us)-${RANDOM}`,
    '[\\w-]',
    20,
  ],
  // Bitbucket, HubSpot, Fly.io
  ['BBDC-|ATBB|pat-(?:eu|na)1-', '[\\w+/=@.-]', 16],
  ['FlyV1 fm\\d_', '[\\w+/=,-]', 40],
  // Atlassian, Fernet, Grafana Cloud, 1Password, Sentry, Fly.io, Artifactory, Facebook and Square. Base64 has such
  // letters by chance.
  ['(?<![+/])(?:AT(?:ATT|CTT)|gAAAA|(?:glc|ops|sntrys)_eyJ|eyJrIjoi|(?:fo1|fm[12][ar]?)_|AKCp|cmVmd)', '[\\w+/=-]', 24],
  ['(?<![+/])EAA[A-Z]', '[A-Za-z\\d]', 56],
  // Doppler, Vault, Terraform, OpenShift, Dynatrace, Airtable, Databricks, Twilio, 1Password
  ['dp\\.(?:ct|pt|sa|scim|audit|st(?:\\.[\\w-]{2,35})?)\\.|hv[sb]\\.|atlasv1\\.|sha256~', '[\\w=-]', 24],
  ['dt0c01\\.\\w{24}\\.|pat[A-Za-z\\d]{14}\\.(?=[a-f\\d]{64})', '[A-Za-z\\d]', 64],
  ['dapi|SK', '[a-f\\d]', 32],
  ['A3-[A-Z\\d]{6}-', '[A-Z\\d-]', 29],
  // Cloudflare, Octopus, Mailgun
  ['v1\\.0-[a-f\\d]{24}-', '[a-f\\d]', 64],
  ['API-', '[A-Z\\d]', 26],
  ['(?<![_-])key-(?=[a-f\\d]{32}\\b)', '[a-f\\d]', 32],
  // SendGrid
  ['SG\\.[\\w-]{10,40}\\.', '[\\w-]', 10],
  // Telegram and Discord bots
  ['bot\\d{6,16}:|\\d{6,16}:AA', '[\\w-]', 20],
  ['\\d{6,16}:(?=[\\w-]{35}(?![\\w-]))', '[\\w-]', 35],
  ['[MNO][\\w-]{23,27}\\.[\\w-]{6}\\.', '[\\w-]', 27],
  // A JSON web token, also in base64
  ['ZXlK', '[\\w+/=-]', 48],
  ['eyJ[\\w-]{8,512}\\.(?:eyJ)?|eyJ(?=[\\w.-]{1,80}…)', '[\\w.-]', 8],
];

/** Not inside a word, though an escape such as `\n`, `%3D` or a colour code may end just before. */
const START = String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}|\\u[\da-f]{4}|\[[\d;]{0,16}m))`;
/** Passes over short words without trying each shape. */
const LONG_WORD = String.raw`(?=[\w.~:/+=@-]{13}|FlyV1 |[\w.~:/+=-]{1,12}…)`;

/** A title can end in the middle of a token, so any length will do before an ellipsis. */
const shapes = SHAPES.map(([prefix, body, least]) => `(?:${prefix})(?:${body}{${least}}${body}*|${body}+(?=…))`);

export const KNOWN_TOKEN = new RegExp(`${START}${LONG_WORD}(?:${shapes.join('|')})`, 'dg');
