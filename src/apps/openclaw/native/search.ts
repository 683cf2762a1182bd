// Finds the logs that OpenClaw's sessions may have run in, and reads as few of a person's own as it can.
import { ACP } from '../../../../transforms/formats/openclaw/native-runs.js';
import { DAY_MS } from '../../../../transforms/rules/time.js';
import type { App } from '../../app.js';
import type { Transcript, WatchedFolder } from '../../catalog.js';
import { originOf } from '../../../parts/session-ref.js';
import { claudeCodeApp, projectFilter } from '../../claude-code/index.js';
import { codexApp, startOfThread } from '../../codex/index.js';
import { codexHomesIn } from '../codex-homes.js';
import type { LinkContext } from '../../linker.js';
import { isFolder } from '../../../disk/paths.js';
import type { Problem } from '../../../sources/problems.js';
import { sourceName } from '../../../sources/source.js';
import { groupCopies } from '../../../parts/copies.js';
import { homesOf, NATIVE_APPS } from './log-roots.js';
import { logOf, type Log } from '../../../parts/logs.js';
import { beganFor, waitingAmong } from './running-turns.js';
import { claudeSessionOf, findOwners, type Host, type LogOwners } from './owners.js';

export class LogSearch {
  /** Those that were asked for, and those that were read in case they were OpenClaw's. */
  readonly logs: Log[];
  ownership: LogOwners = { owners: new Map(), replaced: new Set() };
  readonly problems: Problem[] = [];
  /** The folders of the logs that were read, for a watch. */
  readonly folders: WatchedFolder[] = [];
  readonly #hosts: Host[];
  readonly #context: LinkContext;
  readonly #read: Set<string>;
  readonly #listed = new Map<App, Transcript[]>();

  constructor(hosts: Host[], logs: Log[], context: LinkContext) {
    this.#hosts = hosts;
    this.logs = [...logs];
    this.#context = context;
    this.#read = new Set(logs.flatMap(({ copies }) => copies.map(({ ref }) => sourceName(ref.source))));
  }

  /** Whether it lies in an agent's folder, and so is that agent's whatever else is known of it. */
  readonly isAgentsOwn = ({ copies }: Log): boolean => copies[0].transcript.isLinked === true;

  /** `folders` are those that OpenClaw's listing read. With none, only the logs already read get owners. */
  async run(folders: string[] | undefined): Promise<void> {
    if (folders) {
      await this.#readAgentsHomes(folders);
      await this.#readThreads();
      await this.#readProjects();
      await this.#readRunning();
    }
    this.#assignOwners();
    if (!folders) return;
    // The working folder may have been a link, or the log may have been moved.
    for (const app of NATIVE_APPS) {
      const lacking = this.#hosts.flatMap(({ copies, mirrors }) =>
        mirrors.filter(
          (mirror) =>
            (mirror.app === ACP || (mirror.app === app.id && !copies[0].session.threads?.length)) &&
            !this.ownership.replaced.has(mirror.identity),
        ),
      );
      const since = lacking.reduce((earliest, { time }) => Math.min(earliest, time), Infinity) - DAY_MS;
      if (lacking.length > 0 && (await this.#readFrom(app, ({ time }) => time >= since))) this.#assignOwners();
    }
  }

  #assignOwners(): void {
    this.ownership = findOwners(this.#hosts, this.logs, this.isAgentsOwn);
  }

  async #readAgentsHomes(folders: string[]): Promise<void> {
    // All at once, since copies of a state folder hold the same rollouts.
    let all: Transcript[] = [];
    const { app } = this.#context;
    for (const { agent, path } of codexHomesIn(folders)) {
      const listing = await this.#context.list([{ app: codexApp, path }]);
      const transcripts = listing.transcripts.map((transcript) => ({ ...transcript, app, agent, isLinked: true }));
      this.problems.push(...listing.problems);
      this.folders.push(...listing.folders);
      all = all.concat(transcripts);
    }
    await this.#scan(all.concat(await this.#context.archived(app, all, 'linked')));
  }

  /** Codex's file names say which thread each holds, and when it began, as a sub-agent's does during its parent's. */
  async #readThreads(): Promise<void> {
    const wanted = new Set(this.#hosts.flatMap(({ copies }) => copies.flatMap(({ session }) => session.threads ?? [])));
    for (const { id } of this.logs) wanted.delete(id);
    if (wanted.size === 0 || !(await this.#readFrom(codexApp, ({ id }) => wanted.has(id)))) return;
    const threads = this.logs.filter(({ id }) => wanted.has(id));
    await this.#readFrom(codexApp, ({ id }) => {
      const start = startOfThread(id);
      return threads.some(({ first, last }) => start >= first && start <= last);
    });
  }

  async #readProjects(): Promise<void> {
    const usesIt = ({ mirrors, copies }: Host): boolean =>
      mirrors.some(({ app }) => app === claudeCodeApp.id) || copies.some(claudeSessionOf);
    if (!this.#hosts.some(usesIt)) return;
    const isInProject = projectFilter(this.#hosts.flatMap(({ copies }) => copies[0].session.facts.cwd ?? []));
    const bound = new Set(this.#hosts.flatMap(({ copies }) => claudeSessionOf(copies[0]) ?? []));
    await this.#readFrom(claudeCodeApp, (log) => bound.has(log.id) || isInProject(originOf(log).path));
  }

  /** A turn with no reply does not say which program runs it, if any. */
  async #readRunning(): Promise<void> {
    const waiting = waitingAmong(this.#hosts);
    if (waiting.length === 0) return;
    const isInProject = projectFilter(waiting.flatMap(({ host }) => host.copies[0].session.facts.cwd ?? []));
    await this.#readFrom(claudeCodeApp, (log) => log.time >= waiting[0]!.since && isInProject(originOf(log).path));
    await this.#readFrom(codexApp, ({ id }) => {
      const start = startOfThread(id);
      return waiting.some((one) => beganFor(start, one));
    });
  }

  /** Returns whether there were any to read. */
  async #readFrom(app: App, wants: (transcript: Transcript) => boolean): Promise<boolean> {
    if (!this.#listed.has(app)) {
      const roots = homesOf(app, this.#context).filter(({ path }) => isFolder(path));
      const { transcripts } = await this.#context.list(roots);
      const live = this.#context.hasArchives ? transcripts.concat(this.#liveLogsOf(app)) : transcripts;
      this.#listed.set(app, transcripts.concat(await this.#context.archived(app, live, 'any')));
    }
    return this.#scan(this.#listed.get(app)!.filter(wants));
  }

  #liveLogsOf(app: App): Transcript[] {
    const transcripts = this.logs.flatMap(({ copies }) => copies.map(({ transcript }) => transcript));
    return transcripts.filter((transcript) => transcript.app === app && !transcript.archived);
  }

  async #scan(candidates: Transcript[]): Promise<boolean> {
    const transcripts = candidates.filter(({ source }) => this.#read.size < this.#read.add(sourceName(source)).size);
    const scanned = await this.#context.scan({ transcripts, problems: this.problems });
    for (const copies of groupCopies(scanned)) this.logs.push(logOf(copies));
    return transcripts.length > 0;
  }
}
