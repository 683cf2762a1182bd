import { searchSheet, SearchView } from '../../render/reports/search.js';
import { commandsFor, type CommandFor } from '../../reports/commands.js';
import { describeGaps } from '../../render/spend.js';
import { coverageAbout, type Coverage } from '../../reports/query.js';
import { SEARCH_ROLES, type SearchHit, type SearchOptions } from '../../search/options.js';
import { compilePattern } from '../../search/pattern.js';
import { searchSnapshot } from '../../search/search.js';
import type { Problem } from '../../sources/problems.js';
import { chooseMany, CliError, defineCommand, EXIT, listed, wholeNumber } from '../command.js';
import { formatOf, screenOf } from '../flags/format.js';
import { print, warn } from '../output/streams.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction } from '../flags/redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags, idsWithAppsOf } from '../output/reports.js';
import { openStore, storeFlags, warnOfProblems } from '../flags/store.js';
import { tuneForThreads } from '../tuning.js';

export const command = defineCommand({
  usage: 'search WORDS... [FLAGS]',
  about:
    'Finds a phrase in messages, thinking, and tool input and output, newest session\nfirst. Case counts only if the phrase has a capital letter.',
  flags: {
    'all-words': { help: 'Find the words in any order, within one message, tool call or result' },
    regex: { short: 'e', help: 'The phrase is a JavaScript regular expression' },
    'ignore-case': { short: 'i', help: 'Case never counts' },
    'case-sensitive': { short: 's', help: 'Case always counts' },
    role: {
      value: 'ROLE,...',
      repeats: true,
      choices: [...SEARCH_ROLES, 'tool'],
      help: `Only ${SEARCH_ROLES.join(', ')}; tool is both of its kind`,
    },
    tool: { value: 'NAME,...', repeats: true, help: 'Only the input and output of these tools' },
    limit: { value: 'N', short: 'n', help: 'Stop after this many matches' },
    ...storeFlags,
    ...reportFlags,
    'mask-first': { help: 'As --redact, but before matching, so that no secret can be found by guessing' },
  },
  operands: Infinity,
  examples: [
    'clawparse search tomato seeds',
    'clawparse search --all-words bug rounding',
    "clawparse search --regex 'ECONN(RESET|REFUSED)' --tool exec --since 7d",
    'clawparse search --role user --limit 5 --json -- --force',
  ],
  async run(values, words) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const phrase = words.join(' ');
    if (phrase === '') throw new CliError('What to look for? Try `clawparse search tomato seeds`.');
    if (values['ignore-case'] && values['case-sensitive'])
      throw new CliError('Give either --ignore-case or --case-sensitive.');
    const problems: Problem[] = [];
    const options = {
      allWords: values['all-words'],
      regex: values.regex,
      caseSensitive: values['ignore-case'] ? false : values['case-sensitive'],
      roles: values.role && rolesOf(values.role),
      tool: listed(values.tool),
      limit: wholeNumber('limit', values.limit),
      redact: values.redact || values['redact-home'],
      masksFirst: values['mask-first'],
      onProblem: (problem) => void problems.push(problem),
    } satisfies SearchOptions;
    // A wrong expression is refused before the store is read, which can take a while.
    compilePattern(phrase, options);
    const { snapshot, query } = await openStore(values);
    const screen = screenOf(values);
    const redaction = await openRedaction({ ...values, redact: values.redact || values['mask-first'] }, snapshot);
    const plainCommand = commandsFor(snapshot, query);
    const commandFor: CommandFor = (...parts) => redaction.mask(plainCommand(...parts));
    const coverage = (): Coverage => redaction.mask(coverageAbout('content', { ...snapshot, problems }, query));
    const view =
      format === 'text'
        ? new SearchView(screen, idsWithAppsOf(snapshot), commandFor)
        : format === 'json' && jsonView(coverage);

    tuneForThreads();
    const held: SearchHit[] = [];
    let [count, masked] = [0, 0];
    for await (const hit of searchSnapshot(snapshot, phrase, { ...query, ...options, homes: redaction.homes })) {
      count++;
      masked += hit.masked ?? 0;
      if (view) await print(view.render(hit));
      else held.push(hit);
    }
    if (view) await print(view.finish());
    else if (format !== 'json')
      await printSheet(format, screen, searchSheet(screen, held, idsWithAppsOf(snapshot), commandFor), coverage());
    // Hits alone go to stdout, as grep's do.
    if (format === 'text') describeGaps(coverage().gaps).forEach(warn);
    await printOtherApps(format, values, snapshot);
    warnOfProblems(problems.slice(snapshot.problems.length));
    redaction.report(masked);
    if (count === 0)
      warn(
        `No match.${/\S\s+\S/.test(phrase) && !options.allWords && !options.regex ? ' --all-words finds the words in any order.' : ''}`,
      );
    return count > 0 ? EXIT.done : EXIT.failed;
  },
});

function rolesOf(lists: string[]): SearchOptions['roles'] {
  const roles = chooseMany('role', lists, [...SEARCH_ROLES, 'tool']);
  return roles.flatMap((role) => (role === 'tool' ? (['tool_use', 'tool_result'] as const) : role));
}

/** One JSON object that is written as the hits are found, each on a line of its own. */
function jsonView(coverage: () => Coverage): Pick<SearchView, 'render' | 'finish'> {
  const start = '{"hits":[';
  let isEmpty = true;
  return {
    render(hit) {
      const before = isEmpty ? start : ',';
      isEmpty = false;
      return `${before}\n${JSON.stringify(hit)}`;
    },
    finish: () => `${isEmpty ? start : '\n'}],${JSON.stringify(coverage()).slice(1)}\n`,
  };
}
