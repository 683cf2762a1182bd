import { styleText } from 'node:util';
import type { Calendar } from '../../reports/calendar.js';
import { safeLine, wrap } from './terminal-text.js';

export type Style = 'bold' | 'dim' | 'italic' | 'inverse' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan';

/** What a terminal view needs to know about where it is shown. */
export interface Screen {
  width: number;
  hasColour: boolean;
  calendar: Calendar;
}

export function paint(screen: Screen, style: Style | undefined, text: string): string {
  return screen.hasColour && style && text !== '' ? styleText(style, text, { validateStream: false }) : text;
}

/** Text of any length, as lines that fit. */
export function paragraph(screen: Screen, style: Style | undefined, text: string, indent = ''): string {
  return wrap(safeLine(text), screen.width - indent.length)
    .map((line) => `${indent}${paint(screen, style, line)}\n`)
    .join('');
}

/** Never cut or wrapped, so that it can be copied. */
export function commandLine(screen: Screen, command: string, indent = ''): string {
  return `${indent}${paint(screen, 'blue', safeLine(command))}\n`;
}

/** Such as `since 2026-01-05 09:30`. */
export function periodOf(screen: Screen, { since, until }: { since: string; until?: string | undefined }): string {
  return until ? `from ${minuteOf(screen, since)} to ${minuteOf(screen, until)}` : `since ${minuteOf(screen, since)}`;
}

/** Such as `2026-01-05 09:30`, in the screen's zone. */
export function minuteOf({ calendar }: Screen, timestamp: string | undefined): string {
  return timestamp === undefined ? '' : calendar.format(Date.parse(timestamp)).slice(0, 16);
}
