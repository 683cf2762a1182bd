// Copies a message to the clipboard, or saves a conversation to a file.
import { open, rm, type FileHandle } from 'node:fs/promises';
import type { HomeFinder } from '../../transforms/redact/homes.js';
import { Redactor } from '../../transforms/redact/redactor.js';
import { errorCode } from '../disk/errors.js';
import { DocumentView } from '../render/document.js';
import { blocksText, describeArguments, describeBlock, describeMarker, diffOf } from '../render/event-wording.js';
import { plural } from '../render/figures.js';
import { htmlMarkup } from '../render/html/conversation.js';
import { markdownMarkup } from '../render/markdown/conversation.js';
import { safeText } from '../render/text/terminal-text.js';
import type { Calendar } from '../reports/calendar.js';
import { withEstimate } from './data/estimates.js';
import type { Item } from './data/transcript.js';
import type { Effect } from './state/state.js';

const FORMATS = { markdown: { ending: 'md', markup: markdownMarkup }, html: { ending: 'html', markup: htmlMarkup } };

/** Returns the text, and what to tell the reader. */
export function copyOf(
  effect: Extract<Effect, { type: 'copy' }>,
  homes?: HomeFinder,
): { text: string; notice: string } {
  const [{ item }, redactor] = [effect, redactorFor(effect, homes)];
  const mask = <Value>(value: Value): Value => redactor?.redact(value) ?? value;
  const results = new Map([...item.results].map(([block, result]) => [block, mask(result)]));
  // It may well be pasted into a terminal. Tabs matter in code, and are harmless.
  const text = textOf({ event: mask(item.event), results })
    .split('\t')
    .map(safeText)
    .join('\t');
  return { text, notice: `Copied ${plural(text.length, 'character')}, ${describeMasking(redactor)}.` };
}

/** Writes a new file in the current folder, and resolves to what to tell the reader. */
export async function save(
  effect: Extract<Effect, { type: 'save' }>,
  calendar: Calendar,
  homes?: HomeFinder,
): Promise<string> {
  const { listed, conversation, format } = effect;
  const { ending, markup } = FORMATS[format];
  const stem = `clawparse-${listed.shortId(listed.session.id).replace(/[^\w-]/g, '_')}${conversation ? `@${conversation}` : ''}`;
  const redactor = redactorFor(effect, homes);
  const view = new DocumentView(markup, calendar);
  const { name, file } = await createNew(stem, ending);
  try {
    for await (const events of listed.collection.readWhole(listed.session.id, conversation)) {
      const shown = events.map((event) =>
        event.type === 'summary'
          ? { ...event, estimate: listed.figures(conversation) }
          : withEstimate(event, listed.estimator),
      );
      await file.appendFile(shown.map((event) => view.render(redactor?.redact(event) ?? event)).join(''));
    }
    await file.appendFile(view.finish());
  } catch (error) {
    await rm(name);
    throw error;
  } finally {
    await file.close();
  }
  return `Saved ${name}, ${describeMasking(redactor)}.`;
}

function redactorFor(
  { listed, redacts }: Extract<Effect, { type: 'copy' | 'save' }>,
  homes?: HomeFinder,
): Redactor | undefined {
  homes?.learnFolder(listed.session.cwd);
  return redacts ? new Redactor(homes) : undefined;
}

async function createNew(stem: string, ending: string): Promise<{ name: string; file: FileHandle }> {
  for (let copy = 1; ; copy++) {
    const name = `${stem}${copy > 1 ? `-${copy}` : ''}.${ending}`;
    try {
      return { name, file: await open(name, 'wx', 0o600) };
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

function describeMasking(redactor: Redactor | undefined): string {
  return redactor ? `with ${plural(redactor.masked, 'secret')} masked` : 'not redacted';
}

/** A message's words and tool calls. Its thinking only if it has nothing else. */
function textOf({ event, results }: Item): string {
  if (event.type !== 'message') {
    if ('blocks' in event) return blocksText(event.blocks ?? []);
    return ('summary' in event ? event.summary : undefined) ?? describeMarker(event) ?? '';
  }
  const parts = event.blocks.flatMap((block, at) => {
    if (block.type !== 'tool_use') return block.type === 'thinking' ? [] : [describeBlock(block)];
    const result = results.get(at);
    return [
      describeBlock(block),
      describeArguments(block.input),
      result && blocksText(result.blocks),
      result && diffOf(result),
    ];
  });
  return [event.command, ...parts, event.errorMessage].filter(Boolean).join('\n\n') || blocksText(event.blocks);
}
