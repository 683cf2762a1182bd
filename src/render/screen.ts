import { styleText } from 'node:util';
import type { Calendar } from '../reports/calendar.js';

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
