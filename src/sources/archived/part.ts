// A part is a gzip file: a line with its header, and then the next bytes of the transcript. It is never changed.
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { constants, gunzipSync, gzip } from 'node:zlib';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { MIB } from '../../../transforms/limits.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import { causeOf, errorCode, isGone } from '../../disk/errors.js';
import { OpenFile } from '../file/open-file.js';
import { parseHeader, type Header } from './header.js';

/** Damage costs no more than one part. */
export const PART_BYTES = MIB;
/** Unfinished bytes stay in one part, so it can be larger. Any that is larger than this was not written by us. */
const MAX_PART_BYTES = 128 * MIB;

/** The default takes half as long again, for a twentieth less. */
const LEVEL = 4;
const HEADER_READ_BYTES = 2048;
const DAMAGED = 'this part of the archive is damaged';

const WHOLE = { maxOutputLength: MAX_PART_BYTES };
const UP_TO_THE_CUT = { ...WHOLE, finishFlush: constants.Z_SYNC_FLUSH };

export interface PartContent {
  bytes: Buffer;
  /** Why some or all of them are missing. */
  damage?: string | undefined;
}

export async function writePart(path: string, header: Header, bytes: Buffer): Promise<number> {
  const content = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), bytes]);
  const packed = await promisify(gzip)(content, { level: LEVEL });
  writeAtomically(path, [packed]);
  return packed.length;
}

/** Inflates no more than it must. */
export function readHeader(path: string): Header {
  const file = new OpenFile(path);
  try {
    for (let length = HEADER_READ_BYTES; ; length *= 4) {
      const packed = file.read(0, length);
      const bytes = inflate(packed, UP_TO_THE_CUT);
      const end = bytes?.indexOf(NEWLINE) ?? -1;
      if (end >= 0) return parseHeader(bytes!.toString('utf8', 0, end));
      if (!bytes || packed.length < length) throw new Error(DAMAGED);
    }
  } finally {
    file.close();
  }
}

/** Of a file that was cut short it keeps the whole lines. In one that fails its checksum, no line can be trusted. */
export function readPart(path: string, isLast: boolean): PartContent {
  try {
    const packed = readFileSync(path);
    const whole = inflate(packed, WHOLE);
    const bytes = whole ?? inflate(packed, UP_TO_THE_CUT);
    const start = (bytes?.indexOf(NEWLINE) ?? -1) + 1;
    if (!bytes || start === 0) throw new Error(DAMAGED);
    const { unfinished } = parseHeader(bytes.toString('utf8', 0, start)).content;
    if (!whole) return { bytes: bytes.subarray(start, bytes.lastIndexOf(NEWLINE) + 1), damage: DAMAGED };
    return { bytes: bytes.subarray(start, bytes.length - (isLast ? 0 : unfinished)) };
  } catch (error) {
    return { bytes: Buffer.alloc(0), damage: isGone(error) ? 'this part of the archive is missing' : causeOf(error) };
  }
}

function inflate(packed: Buffer, options: typeof WHOLE): Buffer | undefined {
  try {
    return gunzipSync(packed, options);
  } catch (error) {
    if (errorCode(error)?.startsWith('Z_')) return undefined;
    throw error;
  }
}
