import { allApps } from '../apps/registry.js';
import { splitName } from '../store/sessions/lookup.js';
import type { ShortId } from '../store/sessions/short-id.js';
import type { Snapshot } from '../store/store.js';
import type { Column } from './text/table.js';

/** Such as `🦞 openclaw`. */
export function appBadge(id: string): string {
  const icon = iconOf(id);
  return icon ? `${icon} ${id}` : id;
}

/** None, unless the rows are of several apps. */
export function appColumns<Row extends { app?: string | undefined }>(rows: Row[]): Column<Row>[] {
  const hasSeveral = rows.some(({ app }) => app !== rows[0]!.app);
  return hasSeveral ? [{ title: 'APP', cell: ({ app = '' }) => appBadge(app), shrinksTo: 9 }] : [];
}

/** For a report with no column of apps: where the store has several, each id comes after its app's icon. */
export function withAppIcons(shortId: ShortId, { sessions }: Pick<Snapshot, 'sessions'>): ShortId {
  let apps: Map<string, string | undefined> | undefined;
  return (id) => {
    apps ??= new Map(
      sessions.some(({ label }) => label.app !== sessions[0]!.label.app)
        ? sessions.map(({ label }) => [label.id, label.app])
        : [],
    );
    const app = apps.get(id) ?? apps.get(splitName(id).session);
    return app === undefined ? shortId(id) : `${iconOf(app) || app} ${shortId(id)}`;
  };
}

function iconOf(id: string): string | undefined {
  return allApps().find((app) => app.id === id)?.icon;
}
