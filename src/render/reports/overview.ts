// The first screen: the apps that were found, what they cost, and where to go next.
import type { UsageReport } from '../../reports/usage/usage.js';
import { formatCount } from '../figures.js';
import { describeSplit, formatSpend } from '../spend.js';
import { commandLine, paint, paragraph, type Screen } from '../text/screen.js';
import { renderTable, type Column } from '../text/table.js';
import { safeLine } from '../text/terminal-text.js';

interface FoundApp {
  /** The total has none. */
  id?: string;
  name: string;
  sessions: number;
  /** Epoch milliseconds, or 0. */
  updated: number;
}

export interface Overview {
  apps: FoundApp[];
  /** By app. */
  thisWeek: UsageReport;
  lastWeek: UsageReport;
  /** What a report needs to read the same sessions. */
  flags: string;
}

export function renderOverview(screen: Screen, { apps, thisWeek, lastWeek, flags }: Overview): string {
  const cost = (title: string, { rows, totals }: UsageReport): Column<FoundApp> => ({
    title,
    align: 'right',
    cell({ id }) {
      const figures = id === undefined ? totals : rows.find(({ app }) => app === id);
      return figures && figures.calls > 0 ? formatSpend(figures) : '$0.00';
    },
  });
  const columns: Column<FoundApp>[] = [
    { title: 'App', cell: ({ name }) => name },
    { title: 'Sessions', align: 'right', cell: ({ sessions }) => formatCount(sessions) },
    {
      title: 'Last used',
      optional: 2,
      cell: ({ updated }) => (updated ? screen.calendar.format(updated).slice(0, 10) : ''),
    },
    { ...cost('Last week', lastWeek), optional: 1 },
    cost('This week', thisWeek),
  ];
  const total = { name: 'Total', sessions: apps.reduce((sum, { sessions }) => sum + sessions, 0), updated: 0 };
  const notes = [thisWeek, lastWeek].flatMap(({ totals }) =>
    describeSplit(totals).map((note, at) =>
      at > 0 ? note : `${totals === thisWeek.totals ? 'This' : 'Last'} week: ${note}`,
    ),
  );
  const report: Step =
    lastWeek.totals.calls > 0
      ? [`review --since "last week"${flags}`, "What drove last week's cost"]
      : thisWeek.totals.calls > 0
        ? [`review${flags}`, 'What drove the cost']
        : [`sessions --sort cost${flags}`, 'The most expensive sessions'];
  return [
    renderTable(screen, columns, apps, apps.length > 1 ? total : undefined),
    ...notes.map((note) => paragraph(screen, 'dim', note)),
    renderSteps(screen, [report, [`usage --by model${flags}`, 'Tokens and cost'], ['browse', 'Read and search them']]),
  ].join('');
}

export function renderNothingFound(screen: Screen, places: { name: string; folder: string }[]): string {
  const width = Math.max(...places.map(({ name }) => name.length));
  return [
    paragraph(screen, undefined, 'clawparse reads the logs of AI agents, and found no sessions in:'),
    ...places.map(({ name, folder }) => `  ${safeLine(`${name.padEnd(width)}  ${folder}`)}\n`),
    renderSteps(screen, [
      ['sessions --dir FOLDER', 'Logs that are kept elsewhere'],
      ['session.jsonl', 'Read one transcript'],
      ['tail', 'Wait for the first session'],
    ]),
  ].join('');
}

type Step = [args: string, purpose: string];

/** The purposes are shell comments, so that a whole line can be pasted. */
function renderSteps(screen: Screen, steps: Step[]): string {
  const commands = steps.map(([args]) => `clawparse ${args}`);
  const width = Math.max(...commands.map(({ length }) => length));
  const fits = steps.every(([, purpose]) => width + purpose.length + '    # '.length <= screen.width);
  const lines = steps.map(([, purpose], at) => {
    const comment = paint(screen, 'dim', `# ${purpose}`);
    return fits
      ? `  ${paint(screen, 'blue', commands[at]!.padEnd(width))}  ${comment}\n`
      : `  ${comment}\n${commandLine(screen, commands[at]!, '  ')}`;
  });
  return `\nTry:\n${lines.join('')}\n${paragraph(screen, 'dim', '`clawparse --help` lists every command.')}`;
}
