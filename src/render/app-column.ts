import { allApps } from '../apps/registry.js';
import type { Column } from './text/table.js';

/** Such as `🦞 openclaw`. */
export function appBadge(id: string): string {
  const icon = allApps().find((app) => app.id === id)?.icon;
  return icon ? `${icon} ${id}` : id;
}

/** None, unless the rows are of several apps. */
export function appColumns<Row extends { app?: string | undefined }>(rows: Row[]): Column<Row>[] {
  const hasSeveral = rows.some(({ app }) => app !== rows[0]!.app);
  return hasSeveral ? [{ title: 'APP', cell: ({ app = '' }) => appBadge(app), shrinksTo: 9 }] : [];
}
