import { groupBy } from '../../../transforms/group-by.js';
import type { UnknownInFile } from '../../store/unknown-records.js';

/** A type of record that was not understood. It is no damage: most come from a newer release of the writer. */
export interface UnknownRecords {
  type: string;
  /** Absent for a file that was named. */
  app?: string | undefined;
  count: number;
  /** How many of them carry token counts, which are in no total. */
  withTokens: number;
  /** Of the program that wrote them, where its log says. */
  writerVersions: string[];
  /** The first that has one. */
  file: string;
}

/** By app and type. Those with token counts come first, and then the most frequent. */
export function sumUnknown(tallies: UnknownInFile[]): UnknownRecords[] {
  return [...groupBy(tallies, ({ app, type }) => [`${app} ${type}`]).values()]
    .map((same): UnknownRecords => {
      const { type, app, file } = same[0]!;
      const sum = (key: 'count' | 'withTokens'): number => same.reduce((total, tally) => total + tally[key], 0);
      const writerVersions = [...new Set(same.flatMap(({ writerVersion }) => writerVersion ?? []))];
      writerVersions.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
      return { type, app, count: sum('count'), withTokens: sum('withTokens'), writerVersions, file };
    })
    .sort((a, b) => b.withTokens - a.withTokens || b.count - a.count);
}
