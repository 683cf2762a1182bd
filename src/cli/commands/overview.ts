// What `clawparse` alone shows, when nothing is piped to it.
import { allApps, defaultApp } from '../../apps/registry.js';
import { renderNothingFound, renderOverview } from '../../render/reports/overview.js';
import { tallyUsage } from '../../reports/usage/usage.js';
import { defineCommand, EXIT } from '../command.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { formatFlags, screenOf } from '../flags/format.js';
import { queryOf, readQuietly, storeFlags, warnOfProblems } from '../flags/store.js';
import { printGaps } from '../output/reports.js';
import { print } from '../output/streams.js';

const { app, dir, profile, 'no-archive': noArchive, 'no-cache': noCache } = storeFlags;

export const command = defineCommand({
  usage: '',
  about: 'Shows the apps that have sessions here, and what they cost this week.',
  flags: {
    app,
    dir,
    profile,
    'no-archive': noArchive,
    'no-cache': noCache,
    ...priceFlags,
    timezone: formatFlags([]).timezone,
  },
  operands: 0,
  examples: [],
  async run(values) {
    const screen = screenOf(values);
    const snapshot = await readQuietly({ ...queryOf(values), app: 'all' });
    warnOfProblems(snapshot.problems, snapshot.sessions.length > 0);
    if (snapshot.sessions.length === 0) {
      const places = allApps().map((one) => ({ name: one.name, folder: one.folders({ profiles: [] })[0] ?? '' }));
      await print(renderNothingFound(screen, values.dir?.map((folder) => ({ name: 'Any app', folder })) ?? places));
      return EXIT.done;
    }
    const options = { ...(await estimateOptionsOf(values, true)), timezone: values.timezone };
    const spentIn = async (period: string) => {
      const { start, end } = screen.calendar.parse(period);
      return (await tallyUsage(snapshot, { ...options, since: new Date(start), until: new Date(end) }))(['app']);
    };
    const [thisWeek, lastWeek] = [await spentIn('this week'), await spentIn('last week')];
    const apps = allApps().flatMap(({ id, name }) => {
      const own = snapshot.sessions.filter(({ label }) => label.app === id);
      const updated = own.reduce((latest, stored) => Math.max(latest, stored.updated ?? 0), 0);
      return own.length > 0 ? { id, name, sessions: own.length, updated } : [];
    });
    const readsAll = values.app
      ? values.app.includes('all')
      : values.dir || apps.length === 1 || apps[0]?.id !== defaultApp().id;
    await print(renderOverview(screen, { apps, thisWeek, lastWeek, flags: readsAll ? '' : ' --app all' }));
    await printGaps(screen, thisWeek);
    return EXIT.done;
  },
});
