import type { Review } from '../../reports/review/review.js';
import {
  changesIn,
  changesSheet,
  describeRest,
  formatSavings,
  headlineOf,
  NO_WASTE,
  ownerOf,
  periodLine,
  priceNotes,
  SETS,
  wasteTitle,
} from '../reports/review.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import type { Screen } from '../text/screen.js';
import { codeSpan, escapeLine } from './escape.js';
import { markdownSheet } from './sheet.js';

const CHANGES_A_SET = 3;

export function markdownReview(screen: Screen, review: Review, shortId: ShortId, notes: string[]): string {
  const [spend, span, trend] = headlineOf(review);
  const changes = SETS.flatMap((set) => changesIn(review, set, CHANGES_A_SET));
  const items = review.waste.map((item, at) => {
    const what = escapeLine([item.message, ownerOf(item)].filter(Boolean).join(' · '));
    const lines = [`**${escapeLine(formatSavings(item))}** ${what}`, escapeLine(item.remedy), codeSpan(item.command)];
    return `${at + 1}. ${lines.join('\\\n    ')}`;
  });
  const blocks = [
    `# ${escapeLine(`${spend} ${span}, ${trend}`)}`,
    ...[periodLine(screen, review), ...priceNotes(review)].map(escapeLine),
    changes.length > 0 && `#${markdownSheet(changesSheet(review, changes, shortId)).trimEnd()}`,
    `## ${escapeLine(wasteTitle(review))}`,
    review.wasteTotals.items === 0 ? NO_WASTE : items.join('\n'),
    ...[...describeRest(review), ...notes].map(escapeLine),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
