// The conformance suite: every way of reading an app's sessions must give the same.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { TranscriptEvent, UsageTotals } from '../../transforms/events.js';
import { archive } from '../archive/archive.js';
import { listSessions, usageReport } from '../reports/index.js';
import { Store } from '../store/store.js';
import { checkContent, checkEqual } from './content.js';
import { age, contentsOf } from './folder.js';
import { checkSource } from './source-checks.js';
import { checkArchive, checkIndex, checkSearch, Tailer } from './store-checks.js';

export interface ConformanceOptions {
  /** The id of an app that is built in, or registered. */
  app: string;
  /** A folder of its sessions. The checks run on a copy. */
  dir?: string | undefined;
  /** Each changes the copy as the app would, such as by one more line or an updated row. A tail follows them. */
  writes?: readonly ((dir: string) => unknown)[] | undefined;
}

/** Throws an `AssertionError` that names the first disagreement. Returns the totals, for the caller to check. */
export async function checkConformance({ app, dir, writes = [] }: ConformanceOptions): Promise<UsageTotals> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'clawparse-conformance-')));
  const copy = join(scratch, 'home', dir === undefined ? `.${app}` : basename(resolve(dir)));
  const query = { app, dirs: [copy], cacheDir: join(scratch, 'index'), archiveDir: false as const };
  const archiveDir = join(scratch, 'archive');
  const keep = () => archive({ ...query, to: archiveDir, machine: 'conformance' });
  try {
    mkdirSync(copy, { recursive: true });
    if (dir !== undefined) cpSync(dir, copy, { recursive: true });
    const follower = new Tailer(query);
    for (const write of writes) {
      await follower.readOn();
      await listSessions(query);
      await keep();
      await write(copy);
    }
    await age(copy);
    const before = contentsOf(copy);

    const { sessions, transcripts } = await new Store(query).read();
    assert.ok(sessions.length > 0, `The app "${app}" lists no session.`);
    const read: TranscriptEvent[][] = [];
    for (const transcript of transcripts) {
      const events = await checkSource(transcript.source);
      if (transcript.role !== 'copy') read.push(events);
    }
    await checkIndex(query);
    await checkArchive(query, archiveDir, keep);
    const tailed = await new Tailer(query).readOn();
    checkContent('A tail differs from a full read', tailed, read.flat(), { ignoresRepeats: true });
    checkContent('A tail that followed the writes differs from one that came after', await follower.readOn(), tailed);
    await checkSearch(query, read.flat());
    checkEqual('Reading changed a file of the app', contentsOf(copy), before);
    return (await usageReport(query)).totals;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
