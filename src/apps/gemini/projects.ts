// A session does not name its working directory. Its header has the SHA-256 of that path, after which older releases also
// named the project's folder, so any path that Gemini CLI's files mention can be tested.
import { basename, join } from 'node:path';
import type { Listing } from '../../index.js';
import { MARKER, REGISTRY, TRUSTED } from './layout.js';

/** So much of so many of a project's sessions is searched for its path. */
const SEARCH = { length: 256 * 1024, sessions: 8, paths: 2000 };
/** In JSON text: from a root or a drive, to the end of the string or of the line. */
const ABSOLUTE_PATH = /(?<=[\s"'`(=]|\\n)(?:\/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,300}/g;
const PATH_END = /[\\/\s'`),:]|\.?$/g;

interface InProject {
  path: string;
  project: string;
  projectHash?: string | undefined;
}

export class Projects {
  readonly #listing: Listing;
  /** Paths, by their hashes and by the names of their projects' folders. */
  readonly #byHash = new Map<string, string>();
  readonly #byFolder = new Map<string, string>();
  readonly #unhashed: string[] = [];

  private constructor(listing: Listing) {
    this.#listing = listing;
  }

  static async read(home: string, listing: Listing): Promise<Projects> {
    const projects = new Projects(listing);
    const readJson = (name: string): Promise<Record<string, unknown> | undefined> =>
      listing.readIndex(join(home, name), async (path) => JSON.parse((await listing.readText(path)).trim() || '{}'));
    for (const [root, name] of Object.entries((await readJson(REGISTRY))?.projects ?? {})) projects.#note(root, name);
    for (const root of Object.keys((await readJson(TRUSTED)) ?? {})) projects.#note(root);
    return projects;
  }

  async add(project: string): Promise<void> {
    const listing = this.#listing;
    const root = await listing.readIndex(join(project, MARKER), async (path) => (await listing.readText(path)).trim());
    if (root) this.#note(root, basename(project));
  }

  /** Looks for the paths that are still unknown in the sessions themselves, whose tools name files. */
  async search(newestFirst: InProject[]): Promise<void> {
    const searched = new Map<string, number>();
    for (const chat of newestFirst) {
      const hash = chat.projectHash;
      if (hash === undefined || this.rootOf(chat) !== undefined) continue;
      if (searched.set(hash, (searched.get(hash) ?? 0) + 1).get(hash)! > SEARCH.sessions) continue;
      const root = await this.#listing.readIndex(
        chat.path,
        async (path) => findRoot(await this.#listing.readText(path, SEARCH.length).catch(() => ''), hash) ?? null,
        'project',
      );
      if (root) this.#byHash.set(hash, root);
    }
  }

  rootOf({ project, projectHash }: InProject): string | undefined {
    const name = basename(project);
    if (this.#byFolder.has(name)) return this.#byFolder.get(name);
    for (const root of this.#unhashed.splice(0)) this.#byHash.set(hashOf(root), root);
    return this.#byHash.get(projectHash ?? name);
  }

  isHashed(project: string): boolean {
    return /[\da-f]{64}$/.test(project);
  }

  #note(root: string, folder?: unknown): void {
    this.#unhashed.push(root);
    if (typeof folder === 'string') this.#byFolder.set(folder, root);
  }
}

function findRoot(json: string, hash: string): string | undefined {
  const tried = new Set<string>();
  for (const [stored] of json.matchAll(ABSOLUTE_PATH)) {
    const path = stored.replaceAll('\\\\', '\\');
    for (const { index } of path.matchAll(PATH_END)) {
      const root = path.slice(0, index);
      if (tried.size < tried.add(root).size && hashOf(root) === hash) return root;
    }
    if (tried.size > SEARCH.paths) break;
  }
  return undefined;
}

function hashOf(root: string): string {
  // Loading it takes a few milliseconds, which most runs can save.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(root).digest('hex');
}
