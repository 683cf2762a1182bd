import { messageOf } from '../../../transforms/json-fields.js';
import { destinationOf, type Destination } from '../../export/otlp/destination.js';
import { CHECKPOINT_NAME } from '../../export/otlp/progress.js';
import { TraceSender } from '../../export/otlp/sender.js';
import { plural } from '../../render/figures.js';
import { describeGaps } from '../../render/spend.js';
import { reportUsage } from '../../reports/usage/usage.js';
import { resolveNames } from '../../store/select.js';
import { Store } from '../../store/store.js';
import { CliError, defineCommand, EXIT, type Flags, type Values } from '../command.js';
import { withDefaultApps } from '../flags/apps.js';
import { estimateFlags, estimateOptionsOf } from '../flags/estimate.js';
import { checkKinds, openStore, queryOf, storeFlags, warnOfProblems } from '../flags/store.js';
import { print, printJson, warn } from '../output/streams.js';
import { StateFile } from '../state-file.js';
import { stopSignal } from '../stop-signal.js';
import { tuneForWatch } from '../tuning.js';

const flags = {
  endpoint: { value: 'URL', help: "The collector's base URL (default: $OTEL_EXPORTER_OTLP_ENDPOINT)" },
  content: { help: "Send prompts, replies, tools' arguments and results, and errors too, with secrets masked" },
  follow: { short: 'f', help: 'Keep watching, and send each turn when it ends' },
  state: { value: 'FILE', help: 'Keep what was accepted here, and send only what is new' },
  machine: { value: 'NAME', help: "What to call this machine. Archived sessions keep their machine's name" },
  json: { help: 'Print the counts as JSON' },
  ...estimateFlags,
  ...storeFlags,
} as const satisfies Flags;

type OtlpValues = Values<typeof flags>;

export const command = defineCommand({
  usage: 'export otlp --endpoint URL [FLAGS]',
  about:
    'Sends each turn to an OpenTelemetry collector as a trace, with a span for each\nmodel call and tool call. It reads the OTEL_EXPORTER_OTLP_* variables, and exits\nwith 1 if any span was refused or undelivered.',
  flags,
  operands: 0,
  examples: [
    'clawparse export otlp --endpoint http://localhost:4318 --since 7d',
    'clawparse export otlp --endpoint http://localhost:4318 -f --state otlp.json',
  ],
  async run(values) {
    if (values.machine === '') throw new CliError('--machine needs a value: --machine NAME');
    const destination = destinationOf(values);
    const state = values.state === undefined ? undefined : new StateFile(values.state);
    try {
      const sender = await openSender(destination, values, state);
      await (values.follow ? follow : sendOnce)(sender, values);
      warnOfProblems(sender.problems, false);
      return await report(sender, values);
    } finally {
      state?.close();
    }
  },
});

async function openSender(destination: Destination, values: OtlpValues, state?: StateFile): Promise<TraceSender> {
  const checkpoint = state?.checkpoint;
  if (checkpoint && checkpoint.stage !== CHECKPOINT_NAME)
    throw new CliError(
      `${values.state} is the state file of another command (${checkpoint.stage}). Give this its own.`,
    );
  const options = {
    ...(await estimateOptionsOf(values, false)),
    content: values.content,
    machine: values.machine,
    checkpoint,
    signal: stopSignal(),
    holdsRunning: values.follow === true || state !== undefined,
    onFailure: warn,
  };
  try {
    const sender: TraceSender = new TraceSender(destination, {
      ...options,
      onProgress(isIdle) {
        if (isIdle || state?.waitMs === 0) state?.save(() => sender.checkpoint());
      },
    });
    return sender;
  } catch (error) {
    throw state && checkpoint ? state.unusable(messageOf(error)) : error;
  }
}

async function sendOnce(sender: TraceSender, values: OtlpValues): Promise<void> {
  const { snapshot, query } = await openStore(values, resolveNames);
  await sender.send(snapshot, query);
  describeGaps((await reportUsage(snapshot, { ...query, by: [] })).gaps).forEach(warn);
}

async function follow(sender: TraceSender, values: OtlpValues): Promise<void> {
  const query = queryOf(values);
  return sender.follow(new Store(await withDefaultApps(query)), ({ sessions, searched, problems }) => {
    tuneForWatch();
    warnOfProblems(problems, false);
    if (sessions.length === 0) warn(['No sessions yet. Looking in:', ...searched].join('\n'));
    else checkKinds(sessions, query);
    return resolveNames(sessions, query);
  });
}

async function report({ counts, held }: TraceSender, values: OtlpValues): Promise<number> {
  const { traces, spans, refused, undelivered } = counts;
  const running = held > 0 ? ` Left for later, as still running: ${plural(held, 'turn')}.` : '';
  if (values.json) await printJson(counts);
  else await print(`Sent ${plural(traces, 'trace')}, ${plural(spans, 'span')}.${running}\n`);
  if (refused + undelivered === 0) return EXIT.done;
  const failed = Object.entries({ refused, undelivered }).filter(([, count]) => count > 0);
  const fate = values.state === undefined ? '' : ' The next run with this --state offers them again.';
  warn(`${failed.map(([what, count]) => `${plural(count, 'span')} ${what}`).join(', ')}.${fate}`);
  return EXIT.failed;
}
