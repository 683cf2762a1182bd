import { existsSync, statSync } from 'node:fs';
import { checkSheet, renderCheck } from '../../render/reports/check.js';
import { reportCheck, type CheckReport, type StandaloneInput } from '../../reports/check/check.js';
import type { Query } from '../../reports/query.js';
import { resolveToSessions } from '../../store/select.js';
import type { Snapshot } from '../../store/store.js';
import { hasDatabaseName } from '../../sources/sqlite/database-file.js';
import { fileSource } from '../../sources/source.js';
import { CliError, defineCommand, EXIT } from '../command.js';
import { formatOf, screenOf, type FormatValues } from '../flags/format.js';
import { print, printJson } from '../output/streams.js';
import { pickPart } from '../pick-session.js';
import { printOtherApps } from '../output/other-apps.js';
import { openRedaction, type RedactValues } from '../flags/redaction.js';
import { printSheet, REPORT_FORMATS, reportFlags } from '../output/reports.js';
import { checkKinds, nothingFound, queryOf, readQuietly, storeFlags } from '../flags/store.js';

const NO_STORE: Snapshot = { sessions: [], transcripts: [], problems: [], gaps: [], searched: [] };

export const command = defineCommand({
  usage: 'check [FILE|ID...] [FLAGS]',
  about:
    'Lists what is damaged, out of place or not understood in these files or\nsessions; by default, in all sessions. It changes nothing, and exits with 1 if\nit finds an error.',
  flags: {
    strict: { help: 'Exit with 1 for warnings too' },
    full: { help: 'Do not fold many findings of one kind' },
    ...storeFlags,
    ...reportFlags,
  },
  operands: Infinity,
  examples: ['clawparse check', 'clawparse check latest', 'clawparse check session.jsonl --json'],
  async run(values, operands) {
    const format = formatOf(values, REPORT_FORMATS, 'text');
    const screen = screenOf(values);
    const query = queryOf(values);
    const redaction = await openRedaction(values);
    const snapshot = operands.length > 0 ? NO_STORE : await readQuietly(query);
    const report = redaction.mask(
      await (operands.length > 0 ? checkNamed(operands, query, values) : checkAll(snapshot, query)),
    );
    if (format === 'json') await printJson(report);
    else if (format === 'text') await print(renderCheck(screen, report, values.full === true));
    else await printSheet(format, screen, checkSheet(report));
    await printOtherApps(format, values, snapshot);
    redaction.report();
    if (report.findings.some(({ code, file }) => isNoInput(code) && operands.includes(file))) return EXIT.trouble;
    return report.errors > 0 || (values.strict && report.warnings > 0) ? EXIT.failed : EXIT.done;
  },
});

async function checkAll(snapshot: Snapshot, query: Query): Promise<CheckReport> {
  const isMissing = snapshot.problems.every(({ source }) => snapshot.searched.includes(source) || !existsSync(source));
  if (snapshot.transcripts.length === 0 && isMissing) throw nothingFound(snapshot.searched, query, snapshot.deleted);
  checkKinds(snapshot.sessions, query);
  return reportCheck(snapshot, resolveToSessions(snapshot.sessions, query));
}

async function checkNamed(operands: string[], query: Query, values: FormatValues & RedactValues): Promise<CheckReport> {
  const ids = operands.filter((operand) => !isFileName(operand));
  const store = ids.length > 0 ? await readQuietly(query) : NO_STORE;
  if (ids.length > 0 && store.sessions.length === 0) throw nothingFound(store.searched, query);
  const sessions = [
    ...new Set(await Promise.all(ids.map(async (id) => (await pickPart(store.sessions, id, values)).stored))),
  ];
  return reportCheck(
    { ...store, sessions, transcripts: [], problems: [], gaps: [], deleted: [], unknown: [], archives: [] },
    {},
    operands.filter(isFileName).map(standaloneOf),
  );
}

function isFileName(operand: string): boolean {
  return operand === '-' || existsSync(operand) || /^[^:]*[\\/]|\.jsonl/.test(operand);
}

function standaloneOf(path: string): StandaloneInput {
  if (path === '-') return process.stdin;
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CliError(`${path} is a folder. To check its sessions: clawparse check --dir ${path}`);
  }
  if (hasDatabaseName(path) && existsSync(path))
    throw new CliError(`${path} is a database. To check its sessions: clawparse check --dir ${path}`);
  return fileSource(path);
}

function isNoInput(code: string): boolean {
  return code === 'unreadable' || code === 'no-transcript';
}
