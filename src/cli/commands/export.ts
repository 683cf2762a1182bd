import { causeOf, errorCode } from '../../disk/errors.js';
import { streamToFile, type Chunk } from '../../disk/stream-to-file.js';
import { writeTable } from '../../export/export.js';
import { EXPORT_FORMATS, formatOfFile, TABLE_NAMES } from '../../export/options.js';
import { plural } from '../../render/figures.js';
import { describeGaps } from '../../render/spend.js';
import type { UnpricedModel } from '../../reports/usage/usage.js';
import { limitMemory } from '../../scan/tables/memory-limit.js';
import { resolveNames } from '../../store/select.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { estimateFlags, estimateOptionsOf } from '../flags/estimate.js';
import { formatFlags, formatOf } from '../flags/format.js';
import { openRedaction, redactFlags } from '../flags/redaction.js';
import { openStore, storeFlags } from '../flags/store.js';
import { print, warn } from '../output/streams.js';
import { stopSignal } from '../stop-signal.js';
import { exposeMinorGc, tuneForSmallHeap } from '../tuning.js';

export const command = defineCommand({
  usage: `export ${TABLE_NAMES.join('|')} [FLAGS]`,
  about:
    'Writes a table for other programs. Each model call is in it once, so a plain sum\nequals `usage`. `clawparse export otlp` sends traces instead.',
  flags: {
    out: { value: 'PATH', help: 'Write this file in place of stdout; its extension sets the format' },
    ...formatFlags(EXPORT_FORMATS),
    machine: { value: 'NAME', help: "What to call this machine. Archived sessions keep their machine's name" },
    ...estimateFlags,
    ...storeFlags,
    ...redactFlags,
  },
  operands: 1,
  examples: [
    'clawparse export calls --app all --estimate --out calls.parquet',
    'clawparse export turns --since 7d --format csv > turns.csv',
    'clawparse export tools | jq -r .tool | sort | uniq -c',
  ],
  async run(values, [name]) {
    const table = TABLE_NAMES.find((candidate) => candidate === name);
    if (!table) {
      const problem = name === undefined ? 'Which table?' : `There is no table "${name}".`;
      throw new CliError(`${problem} Use: ${TABLE_NAMES.join(', ')}; or "export otlp".`);
    }
    if (values.out === '') throw new CliError('--out needs a value: --out PATH');
    if (values.machine === '') throw new CliError('--machine needs a value: --machine NAME');
    const out = values.out === '-' ? undefined : values.out;
    const isNamed = out === undefined || values.json || values.format !== undefined;
    const format = isNamed ? formatOf(values, EXPORT_FORMATS, 'json') : formatOfFile(out);
    if (format === 'parquet' && out === undefined && process.stdout.isTTY)
      throw new CliError(`Parquet is not text. Give --out ${table}.parquet, or redirect the output.`);

    const estimates = await estimateOptionsOf(values, false);
    tuneForSmallHeap();
    limitMemory(exposeMinorGc());
    const { snapshot, query } = await openStore(values, resolveNames);
    const redaction = await openRedaction(values, snapshot);
    const options = { ...query, ...estimates, format, machine: values.machine, mask: redaction.mask };
    const { rows, gaps, unpricedModels } = await writeTable(snapshot, table, options, async (chunks) => {
      if (out !== undefined) return writeFile(out, chunks);
      for (const chunk of chunks) await print(typeof chunk === 'string' ? chunk : Buffer.from(chunk));
    });

    if (out !== undefined) warn(`Wrote ${plural(rows, 'row')} to ${out}.`);
    describeGaps(gaps).forEach(warn);
    const mayEstimate = !values['no-estimate'] && !estimates.estimate && !estimates.prices;
    if (table !== 'tools') warnOfUnpriced(unpricedModels, mayEstimate);
    redaction.report();
    return EXIT.done;
  },
});

async function writeFile(path: string, chunks: Iterable<Chunk>): Promise<void> {
  const signal = stopSignal();
  try {
    await streamToFile(path, chunks, signal);
  } catch (error) {
    if (errorCode(error) === 'EPIPE') throw error;
    throw new CliError(
      signal.aborted ? `Stopped, so ${path} is as it was.` : `Cannot write ${path}: ${causeOf(error)}.`,
    );
  }
}

function warnOfUnpriced(models: UnpricedModel[], mayEstimate: boolean): void {
  const calls = models.reduce((sum, model) => sum + model.calls, 0);
  const advice = mayEstimate ? ' Add --estimate for list prices.' : '';
  if (calls > 0) warn(`totalCost leaves out ${plural(calls, 'unpriced call')}.${advice}`);
}
