// What the reader shows of a session. It brings the Markdown parser and the reports' renderers, so it loads on demand.
import type { Canvas } from '../../render/text/styled-text.js';
import type { Reader } from '../state/state.js';
import { MessageLines } from './messages.js';
import { explanationLines, turnLines } from './reports.js';

export class ReaderBody {
  readonly messages = new MessageLines();

  inView(canvas: Canvas, reader: Reader, height: number, hasFocus: boolean): string[] {
    const { view, report, reportCursor } = reader;
    if (view === 'messages') return this.messages.inView(canvas, reader, height, hasFocus);
    if (report?.turns?.length) return turnLines(canvas, report.turns, reportCursor, height, hasFocus);
    return this.explanation(canvas, reader).slice(reportCursor.top);
  }

  explanation(canvas: Canvas, { report, row }: Reader): string[] {
    return report?.explanation ? explanationLines(canvas, report.explanation, row.listed.shortId) : [];
  }
}
