// The flags that decide how output looks.
import type { Screen } from '../../render/text/screen.js';
import { Calendar } from '../../reports/calendar.js';
import { choose, CliError, type Flags, type Values } from '../command.js';
import { configured } from '../config/file.js';

const MIN_WIDTH = 30;
const PIPED_WIDTH = 120;

const ALL_FORMATS = ['text', 'json', 'markdown', 'html', 'csv'] as const;

export type OutputFormat = (typeof ALL_FORMATS)[number];

export function formatFlags(formats: readonly string[]) {
  return {
    format: { value: 'FORMAT', choices: formats, help: `One of ${formats.join(', ')}` },
    json: { help: 'Short for --format json' },
    timezone: { value: 'ZONE', help: "For days and times, such as Asia/Tokyo (default: the machine's)" },
  } as const satisfies Flags;
}

export type FormatValues = Values<ReturnType<typeof formatFlags>>;

export function formatOf<Choice extends string>(
  values: FormatValues,
  formats: readonly Choice[],
  fallback: Choice,
): Choice {
  if (values.json && (values.format ?? 'json') !== 'json') throw new CliError('Give either --json or --format.');
  // `alerts --follow` has fewer formats than `alerts`, whose default this may be.
  const isForOtherUse =
    configured.has('format') && ALL_FORMATS.some((one) => one === values.format && !formats.includes(one as Choice));
  if (isForOtherUse) return fallback;
  return choose('format', values.json ? 'json' : (values.format ?? fallback), formats);
}

/** For commands that give events when piped, and a readable view on a terminal. */
export function streamFormat(): 'text' | 'json' {
  return process.stdout.isTTY ? 'text' : 'json';
}

export function screenOf({ timezone }: FormatValues): Screen {
  const { isTTY, columns } = process.stdout;
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  return {
    width: Math.max(MIN_WIDTH, (isTTY && columns) || Number(COLUMNS) || PIPED_WIDTH),
    hasColour: !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTTY === true && TERM !== 'dumb'),
    calendar: new Calendar(timezone),
  };
}
