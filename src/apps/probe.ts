// Whether an app has any transcript, at the cost of a few looks at its folders.
import { isFolder } from '../disk/paths.js';
import type { Source } from '../sources/source.js';
import type { App, SourceFacts } from './app.js';
import { Catalog } from './catalog.js';

/** Only a transcript whose path passes the test counts. */
export async function hasTranscripts(app: App, test: (path: string) => boolean): Promise<boolean> {
  for (const root of app.folders({ profiles: [] }).filter(isFolder)) {
    const probe = new Probe(app, test);
    try {
      await app.list(root, probe);
    } catch {
      // It was stopped, or it has a fault that a read of the app will report.
    }
    if (probe.hasFound) return true;
  }
  return false;
}

/** A listing that opens no file, and stops the app at its first transcript. */
class Probe extends Catalog {
  hasFound = false;
  readonly #test: (path: string) => boolean;

  constructor(app: App, test: (path: string) => boolean) {
    super(app);
    this.#test = test;
  }

  override addSource({ path }: Source, { size }: SourceFacts): void {
    this.hasFound ||= size > 0 && this.#test(path);
  }

  override addFile(...[path, facts]: Parameters<Catalog['addFile']>): void {
    super.addFile(path, facts);
    this.#stopIfFound();
  }

  override readFolder(path: string): ReturnType<Catalog['readFolder']> {
    this.#stopIfFound();
    return super.readFolder(path);
  }

  override async readIndex(): Promise<undefined> {}

  /** Opening a database would cost more than the report did, so it is taken to hold sessions. */
  override async readDatabase(): Promise<undefined> {
    this.hasFound = true;
  }

  #stopIfFound(): void {
    if (this.hasFound) throw new Error('The listing was stopped.');
  }
}
