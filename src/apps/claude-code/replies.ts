// Decodes a stretch of a log with Claude Code's decoder alone, since the reader loads every format.
import type { MessageEvent } from '../../../transforms/events.js';
import { parsedProjector } from '../../../transforms/fields/parsed.js';
import { ClaudeCodeDecoder } from '../../../transforms/formats/claude-code/decoder.js';
import { LINE, type Line } from '../../../transforms/formats/claude-code/fields.js';
import { FORMAT_HELPERS } from '../../../transforms/formats/helpers.js';
import { asObject, tryParse } from '../../../transforms/json-fields.js';

export function repliesIn(text: string): MessageEvent[] {
  const replies: MessageEvent[] = [];
  const context = { ...FORMAT_HELPERS, imageData: false, isCounting: true, report() {} };
  const decoder = new ClaudeCodeDecoder(
    (event) => {
      if (event.type === 'message') replies.push(event as MessageEvent);
    },
    undefined,
    context,
  );
  for (const line of text.split('\n')) {
    const record = line.includes('"assistant"') ? asObject(tryParse(line)) : undefined;
    if (record?.type === 'assistant') decoder.write(parsedProjector(LINE)(record) as Line);
  }
  decoder.finish();
  return replies;
}
