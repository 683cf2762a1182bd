// The text of an app's indexes and settings, decoded as its transcripts are.
import { toUtf8 } from '../../transforms/input/to-utf8.js';
import { OpenFile } from '../sources/file/open-file.js';

/** In pieces, for a file that may be too large to hold. */
export async function* streamText(path: string, pieceBytes?: number): AsyncGenerator<string> {
  const file = new OpenFile(path);
  try {
    const stats = file.stat();
    if (!stats.isFile()) throw new Error('it is not a regular file');
    const decoder = new TextDecoder();
    for await (const piece of toUtf8(file.pieces(0, stats.size, undefined, pieceBytes))) {
      if ('damage' in piece) throw new Error(piece.damage.replace(/\.$/, ''));
      yield decoder.decode(piece, { stream: true });
    }
  } finally {
    file.close();
  }
}

export async function readText(path: string, length?: number): Promise<string> {
  let text = '';
  for await (const piece of streamText(path, length)) if ((text += piece).length >= (length ?? Infinity)) break;
  return text;
}
