import { renderExplanation } from '../../render/reports/explain.js';
import { reportExplain } from '../../reports/explain/explain.js';
import { sessionFilter } from '../../store/filters.js';
import { CliError, defineCommand, EXIT, wholeNumber } from '../command.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { formatFlags, formatOf, screenOf } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { pickPart } from '../pick-session.js';
import { otherAppsNote, printOtherApps } from '../output/other-apps.js';
import { openRedaction, redactFlags } from '../flags/redaction.js';
import { incompleteNote, idsWithAppsOf } from '../output/reports.js';
import { openStore, storeFlags } from '../flags/store.js';

const FORMATS = ['text', 'json', 'html'] as const;

export const command = defineCommand({
  usage: 'explain ID [FLAGS]',
  about:
    'Shows why a session, or the conversation ID@N, cost what it did: by kind of\ntoken, by turn, by the tool outputs in its context, and by its cache misses.',
  flags: {
    limit: { value: 'N', short: 'n', help: 'Give this many turns and outputs (default: 5)' },
    ...priceFlags,
    ...storeFlags,
    ...formatFlags(FORMATS),
    ...redactFlags,
  },
  operands: 1,
  examples: ['clawparse explain latest', 'clawparse explain 3f9a@2 --format html > why.html'],
  async run(values, [id]) {
    if (id === undefined) {
      throw new CliError(
        'Which session? Try `clawparse explain latest`, or an id from `clawparse sessions --sort cost`.',
      );
    }
    const format = formatOf(values, FORMATS, 'text');
    const own = { limit: wholeNumber('limit', values.limit), ...(await estimateOptionsOf(values, true)) };
    const { snapshot, query } = await openStore(values);
    const passes = sessionFilter(query);
    const part = await pickPart(
      snapshot.sessions.filter(({ session }) => passes(session)),
      id,
      values,
      () => otherAppsNote(values, snapshot),
    );
    const redaction = await openRedaction(values, snapshot);
    const report = redaction.mask(await reportExplain(snapshot, part, { ...query, ...own }));
    const [screen, shortId] = [screenOf(values), idsWithAppsOf(snapshot)];
    if (format === 'json') await printJson(report);
    else if (format === 'text') await print(renderExplanation(screen, report, shortId));
    else
      await print(
        (await import('../../render/html/explain.js')).explanationPage(screen, report, shortId, incompleteNote(report)),
      );
    await printOtherApps(format, values, snapshot);
    redaction.report();
    return EXIT.done;
  },
});
