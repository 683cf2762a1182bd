// What is searched: the words of a conversation, and never keys, ids, signatures or image data.
import type { Block, TranscriptEvent } from '../../transforms/events.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { asObject, asText, isObject } from '../../transforms/json-fields.js';
import { isImageData, nameOfField, nameOfItem } from '../../transforms/redact/redactor.js';
import type { Text } from '../../transforms/redact/secrets.js';
import type { SearchRole } from './options.js';

/** One part of an entry. It gives one hit, however often it matches. */
export interface Passage {
  role: SearchRole;
  tool?: string | undefined;
  toolUseId?: string | undefined;
  texts: Text[];
}

const INLINE_DATA = /(?<=;base64,)[A-Za-z\d+/=]+/;

export function passagesOf(event: TranscriptEvent): Passage[] {
  switch (event.type) {
    case 'message': {
      if (conventions.readNestedCall(event)) return [];
      if (event.role === 'bashExecution') {
        return [
          { role: 'tool_use', tool: 'bash', texts: textsOf(event.command) },
          { role: 'tool_result', tool: 'bash', texts: blockTexts(event.blocks) },
        ];
      }
      const role = event.role === 'user' || event.role === 'assistant' ? event.role : 'system';
      const passages = event.blocks.flatMap((block) => blockPassage(block, role) ?? []);
      return event.errorMessage ? [...passages, { role, texts: textsOf(event.errorMessage) }] : passages;
    }
    case 'tool_result': {
      const texts = [...blockTexts(event.blocks), ...textsOf(asText(asObject(event.details)?.diff))];
      return [{ role: 'tool_result', tool: event.toolName, toolUseId: event.toolUseId, texts }];
    }
    case 'custom_message':
      return [{ role: 'system', texts: blockTexts(event.blocks) }];
    case 'compaction':
    case 'branch_summary':
      return [{ role: 'system', texts: textsOf(event.summary) }];
    default:
      return [];
  }
}

function blockPassage(block: Block, role: SearchRole): Passage | undefined {
  if (block.type === 'text') return { role, texts: textsOf(block.text) };
  if (block.type === 'thinking') return { role: 'thinking', texts: textsOf(block.thinking) };
  if (block.type !== 'tool_use') return undefined;
  return { role: 'tool_use', tool: block.name, toolUseId: block.id, texts: textsOf(block.input) };
}

function blockTexts(blocks: Block[]): Text[] {
  return blocks.flatMap((block) => (block.type === 'text' ? textsOf(block.text) : []));
}

/** The strings in a value. Numbers are left out: JSON can spell one in many ways. */
function textsOf(value: unknown, name?: string): Text[] {
  if (typeof value === 'string') {
    return (value.includes(';base64,') ? value.split(INLINE_DATA) : [value]).map((text) => ({ text, name }));
  }
  if (Array.isArray(value)) return value.flatMap((item, at) => textsOf(item, nameOfItem(value, at, name)));
  if (!isObject(value)) return [];
  return Object.keys(value).flatMap((key) =>
    isImageData(value, key) ? [] : textsOf(value[key], nameOfField(value, key)),
  );
}
