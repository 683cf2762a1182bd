import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { archive, type ArchiveResult } from '../../archive/archive.js';
import { formatBytes, formatCount, plural } from '../../render/figures.js';
import { safeLine } from '../../render/text/terminal-text.js';
import { defaultArchive } from '../../sources/archived/layout.js';
import { isComplete } from '../../sources/problems.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { nothingFound, queryOf, storeFlags, warnOfProblems } from '../flags/store.js';
import { Progress } from '../output/progress.js';
import { print, printJson } from '../output/streams.js';

export const command = defineCommand({
  usage: 'archive [FLAGS]',
  about:
    "Copies what is new in every app's logs into a compressed archive, which keeps\nthem after the apps have deleted theirs. Every command reads the default archive.\nRun it daily.",
  flags: {
    to: { value: 'DIR', help: 'Write here in place of the default archive; read it with --dir' },
    machine: { value: 'NAME', help: "This machine's name (default: as in the default archive, or the host name)" },
    'no-text': { help: 'Keep only what the figures need: no prompt, output, title or command' },
    app: { ...storeFlags.app, help: 'Whose sessions to copy (default: all)' },
    dir: storeFlags.dir,
    profile: storeFlags.profile,
    'no-cache': storeFlags['no-cache'],
    json: { help: 'Print JSON' },
  },
  operands: 0,
  examples: ['clawparse archive', 'clawparse archive --to ~/team --machine laptop --no-text'],
  async run(values) {
    if (values.to === '') throw new CliError('--to needs a value: --to DIR');
    const { app, dirs, profile, cacheDir } = queryOf(values);
    const progress = new Progress();
    const { to, machine } = values;
    const text = values['no-text'] ? false : undefined;
    const onProgress = (done: number, total: number): void => progress.show(done, total);
    const result = await archive({ app, dirs, profile, cacheDir, to, machine, text, onProgress }).finally(
      progress.clear,
    );
    warnOfProblems(result.problems, false);
    if (result.transcripts === 0 && !existsSync(result.folder))
      throw nothingFound(result.searched, { app: 'all', dirs });
    await (values.json ? printJson(result) : print(summaryOf(result)));
    return isComplete(result.problems) ? EXIT.done : EXIT.failed;
  },
});

function summaryOf({ folder, hasText, transcripts, changed, bytesWritten }: ArchiveResult): string {
  const all = plural(transcripts, 'transcript');
  const lines = [
    changed === 0
      ? `Nothing is new in ${all}. The archive is in ${folder}.`
      : `Archived ${formatCount(changed)} of ${all}${hasText ? '' : ', with no text,'} in ${folder} (${formatBytes(bytesWritten)} added).`,
  ];
  if (dirname(folder) !== defaultArchive()) lines.push(`To read it, give any command --dir ${dirname(folder)}`);
  return lines.map((line) => `${safeLine(line)}\n`).join('');
}
