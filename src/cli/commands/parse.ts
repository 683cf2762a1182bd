import packageVersion from '#generated/version';
import { EVENT_TYPES } from '../../../transforms/event-types.js';
import type { EventType, TranscriptEvent } from '../../../transforms/events.js';
import { retain } from '../../../transforms/fields/span.js';
import type { Scanning } from '../../../transforms/formats/decoder.js';
import { causeOf, errorCode } from '../../disk/errors.js';
import { readBatches } from '../../read/read-events.js';
import { chooseMany, defineCommand, EXIT, helpRows, type Command } from '../command.js';
import { COMMANDS } from '../commands.js';
import { DamageCount } from '../output/damage.js';
import { isDerived, stagesFor } from '../output/derived-events.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { eventFlags, openEventOutput, type EventOutput } from '../output/events.js';
import { streamFormat } from '../flags/format.js';
import { print, warn } from '../output/streams.js';
import type { RunningEstimate } from '../output/running-estimate.js';

/** Input is not echoed until it proves to be a transcript, or has run on for this many batches or events. */
const MAX_HELD = { batches: 64, events: 10_000 };

export const command: Command = defineCommand({
  usage: '[FILE...] | COMMAND [--help]',
  about: [
    'Parses the transcripts of OpenClaw and of coding agents, from files or stdin.\nPiped, it writes one JSON event a line; on a terminal, a readable conversation.\nAlone, it lists the apps on this machine, and what they cost.',
    `Commands:\n${helpRows(Object.entries(COMMANDS).map(([name, { about }]) => [name, about]))}`,
  ].join('\n\n'),
  flags: {
    summary: { help: "Give only each session's summary" },
    only: { value: 'TYPE,...', repeats: true, choices: EVENT_TYPES, help: 'Give only these types of event' },
    strict: { help: 'Exit with 1 if the input is damaged' },
    ...priceFlags,
    ...eventFlags,
    version: { short: 'V', help: 'Show the version' },
  },
  operands: Infinity,
  examples: [
    'cat session.jsonl | clawparse',
    'clawparse --summary --json *.jsonl | jq .usage.cost',
    'tail -n +1 -f session.jsonl | clawparse --only tool_result',
    'clawparse usage --since 7d --by model',
  ],
  async run(values, files) {
    if (values.version || (files.length === 0 && process.stdin.isTTY)) {
      await print(values.version ? `${packageVersion}\n` : command.help());
      return EXIT.done;
    }
    const only = chooseMany('only', [...(values.only ?? []), ...(values.summary ? ['summary'] : [])], EVENT_TYPES);
    const output = await openEventOutput(values, streamFormat());
    const estimates = await estimateOptionsOf(values, true);
    const estimate =
      output.format === 'json'
        ? undefined
        : new (await import('../output/running-estimate.js')).RunningEstimate(estimates);
    const damage = new DamageCount();
    const outcomes: Outcome[] = [];
    for (const file of files.length > 0 ? files : ['-'])
      outcomes.push(await parseFile(file, only, output, damage, estimate));
    if (outcomes.includes('parsed')) await output.finish();
    damage.warn();
    if (outcomes.includes('unreadable') || !outcomes.includes('parsed')) return EXIT.trouble;
    return values.strict && damage.total > 0 ? EXIT.failed : EXIT.done;
  },
});

type Outcome = 'parsed' | 'foreign' | 'unreadable';

async function parseFile(
  file: string,
  only: EventType[],
  output: EventOutput,
  damage: DamageCount,
  estimate: RunningEstimate | undefined,
): Promise<Outcome> {
  const name = file === '-' ? 'stdin' : file;
  const options = { imageData: output.imageData, stages: await stagesFor(only) };
  const batches = holdUntilTranscript(
    readBatches(file === '-' ? process.stdin : file, options, { scanning: scanningFor(only, output) }),
  );
  for (;;) {
    let next: IteratorResult<TranscriptEvent[]>;
    try {
      next = await batches.next();
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      warn(`Cannot read ${name}: ${causeOf(error)}.${hintFor(file, error)}`);
      return 'unreadable';
    }
    if (next.done) return 'parsed';
    const events = next.value;
    const last = events.at(-1);
    if (last?.type === 'diagnostic' && last.code === 'no-transcript') {
      const cause = events.find((event) => event.type === 'diagnostic' && /^(?:bad|too)-/.test(event.code));
      warn(`${name}: ${cause?.type === 'diagnostic' ? cause.message : last.message}`);
      return 'foreign';
    }
    damage.add(events);
    if (estimate) await estimate.follow(events);
    await output.write(only.length > 0 ? events.filter((event) => only.includes(event.type)) : events);
  }
}

/** The stages that derive events read their text. */
function scanningFor(only: EventType[], { takesSpans }: EventOutput): Scanning | undefined {
  if (only.length > 0 && only.every((type) => type === 'summary' || type === 'diagnostic')) return 'counts';
  return takesSpans && !only.some(isDerived) ? 'spans' : undefined;
}

async function* holdUntilTranscript(batches: AsyncIterable<TranscriptEvent[]>): AsyncGenerator<TranscriptEvent[]> {
  let held: TranscriptEvent[] | undefined = [];
  let heldBatches = 0;
  for await (const batch of batches) {
    if (!held) {
      yield batch;
      continue;
    }
    held = held.concat(batch);
    const isLong = ++heldBatches > MAX_HELD.batches || held.length > MAX_HELD.events;
    if (!isLong && batch.every(({ type }) => type === 'unknown' || type === 'diagnostic')) {
      retain(batch);
      continue;
    }
    yield held;
    held = undefined;
  }
  if (held) yield held;
}

function hintFor(file: string, error: unknown): string {
  if (errorCode(error) === 'EISDIR') return ` To list its sessions: clawparse sessions --dir ${file}`;
  return /^[a-z]+$/.test(file) ? ` The commands are: ${Object.keys(COMMANDS).join(', ')}.` : '';
}
