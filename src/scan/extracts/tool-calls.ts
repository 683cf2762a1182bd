import { crc32 } from 'node:zlib';
import type { MessageEvent, ToolUseBlock } from '../../../transforms/events.js';
import { contentText } from '../../../transforms/rules/content.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { ownTimeOf } from '../../../transforms/rules/repeats.js';
import { PLAIN_TEXTS, type Texts } from '../../../transforms/rules/texts.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import type { Extract } from './extract.js';
import { OUTCOMES, TOOL_COLUMNS, TOOL_WIDTH, type ToolCallRows } from './tool-call-rows.js';

/** A provider's id of this length is random, and tells its call from any other without the arguments. */
const RANDOM_ID_LENGTH = 20;

export const toolCallsExtract: Extract<ToolCallRows> = {
  name: 'tool-calls',
  takesTickets: true,
  create(texts = PLAIN_TEXTS) {
    const tools = new Map<string, number>();
    const numbers: number[] = [];
    const pairing = new ToolPairing<number>();

    function addCall(call: ToolUseBlock, message: MessageEvent): number {
      if (!tools.has(call.name)) tools.set(call.name, tools.size);
      const row = [
        readTime(message.timestamp) ?? 0,
        identityOf(call, message, texts),
        tools.get(call.name)!,
        OUTCOMES.unanswered,
        -1,
        0,
        0,
      ];
      return numbers.push(...row) - TOOL_WIDTH;
    }

    return {
      write(event) {
        const at = pairing.follow(event, addCall);
        if (at === undefined || event.type !== 'tool_result') return;
        numbers[at + TOOL_COLUMNS.outcome] = event.isError ? OUTCOMES.failed : OUTCOMES.ok;
        numbers[at + TOOL_COLUMNS.durationMs] = event.durationMs ?? -1;
        numbers[at + TOOL_COLUMNS.outputBytes] = texts.bytesOf(contentText(event.blocks)).length;
        numbers[at + TOOL_COLUMNS.line] = event.line!;
      },
      finish: () => ({ tools: [...tools.keys()], numbers: Float64Array.from(numbers) }),
    };
  },
};

/** The same for every copy of the call. */
function identityOf(call: ToolUseBlock, message: MessageEvent, texts: Texts): number {
  const time = ownTimeOf(message);
  if (time === undefined) return 0;
  const input = call.id.length < RANDOM_ID_LENGTH ? crc32(texts.bytesOfJson(JSON.stringify(call.input))) : '';
  return hashText(`${time} ${message.blocks.indexOf(call)} ${call.id} ${call.name} ${input}`);
}
