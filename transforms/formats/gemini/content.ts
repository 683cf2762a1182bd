// From the parts of a message to blocks.
import type { FormatContext, LazyBlock, LazyText } from '../../index.js';
import type { Message, Part } from './fields.js';

/** After the words of a prompt come the files that it named with `@`. */
const REFERENCED_FILES = '\n--- Content from referenced files ---';

/** Tool calls and their responses are left out, as are the thoughts that a resume copies into the content. */
export function blocksOf(parts: Part[] | undefined, context: FormatContext): LazyBlock[] {
  const blocks: LazyBlock[] = [];
  for (const part of parts ?? []) {
    const text = textOf(part, context);
    if (part.thought || part.functionCall || part.functionResponse || text === '') continue;
    blocks.push(text === undefined ? attachmentOf(part, context) : { type: 'text', text });
  }
  return blocks;
}

export function textOf(part: Part | undefined, { isText }: FormatContext): LazyText | undefined {
  return part?.text ?? (isText(part?.self) ? part.self : undefined);
}

function attachmentOf({ inlineData, fileData, self }: Part, { stringOf, imageData }: FormatContext): LazyBlock {
  if (fileData) return { type: 'image', mimeType: fileData.mimeType, path: stringOf(fileData.fileUri) };
  if (!inlineData) return { type: 'unknown', block: self };
  const data = stringOf(inlineData.data ?? '');
  const size = Buffer.byteLength(data, 'base64');
  return { type: 'image', mimeType: inlineData.mimeType, size, data: imageData ? data : undefined };
}

/** One block for each thought, also where only counted, since a tool call is known by its place among the blocks. */
export function thinkingOf({ thoughts = [] }: Message, { stringOf, isCounting }: FormatContext): LazyBlock[] {
  return thoughts.map(({ subject = '', description = '' }) => ({
    type: 'thinking',
    thinking: isCounting ? '' : `${stringOf(subject)}\n${stringOf(description)}`.trim(),
  }));
}

/** What was typed, with any images; and what Gemini CLI added to it. */
export function readPrompt(message: Message, context: FormatContext): { words: LazyBlock[]; added: LazyBlock[] } {
  const sent = blocksOf(message.content, context).flatMap((block) => splitAtFiles(block, context));
  const filesAt = sent.findIndex((block) => block.type === 'text' && context.startsWith(block.text, REFERENCED_FILES));
  const files = filesAt < 0 ? [] : sent.splice(filesAt);
  const { words, context: wrappers } = context.splitPrompt(sent);
  const added = [...wrappers, ...files.filter(isText)];
  const images = files.filter((block) => !isText(block));

  const typed = blocksOf(message.displayContent, context).filter(isText);
  const [first] = typed;
  // A custom command is sent as the text that it stands for.
  if (first?.type !== 'text' || !context.startsWith(first.text, '/')) return { words: [...words, ...images], added };
  return {
    words: [...typed, ...words.filter((block) => !isText(block)), ...images],
    added: [...words.filter(isText), ...added],
  };
}

/** Older releases store all of a prompt's parts as one string. */
function splitAtFiles(block: LazyBlock, { includes, stringOf }: FormatContext): LazyBlock[] {
  if (block.type !== 'text' || !includes(block.text, REFERENCED_FILES.trim())) return [block];
  const text = stringOf(block.text);
  const at = text.indexOf(REFERENCED_FILES);
  return at <= 0 ? [block] : [text.slice(0, at), text.slice(at)].map((part) => ({ type: 'text', text: part }));
}

function isText({ type }: LazyBlock): boolean {
  return type === 'text';
}
