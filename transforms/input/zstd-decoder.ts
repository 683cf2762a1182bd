// The reference decoder's streaming interface. Unlike the ports to JavaScript, it notices damage and cannot be made to
// loop by it.
import base64 from '#generated/libzstd';
import { MIB } from '../limits.js';
import { CompressionError } from './byte-reader.js';

interface Exports {
  memory: { buffer: ArrayBuffer };
  malloc(bytes: number): number;
  ZSTD_createDCtx(): number;
  /** A hint of how many bytes to give next: 0 at the end of a frame, and an error's code as a negative number. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

// Node has WebAssembly, but its types come only with those of the DOM.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

/** Of the input, and of the output, of one step. A block is at most 128 KiB. */
export const STEP_BYTES = MIB / 4;

/** Memory never shrinks, so a decoder that a large window has grown is not kept. */
const MAX_IDLE_BYTES = 32 * MIB;

/** Any other negative result is a hint of over 2 GiB, as a skippable frame can give. */
const MAX_ERROR = 120;

const CAUSES: Record<number, string> = {
  16: 'it needs a window over 128 MiB',
  22: 'its checksum is wrong',
  32: 'it needs a dictionary',
};

let compiled: object | undefined;

/** Decodes one frame after another. One that has failed, or was left inside a frame, is simply dropped. */
export class ZstdDecoder {
  static #idle: ZstdDecoder | undefined;
  /** After a step: how many bytes of its input it used, and how many it would like next. 0 ends the frame. */
  used = 0;
  wanted = 0;
  readonly #wasm: Exports;
  readonly #context: number;
  readonly #input: number;
  readonly #output: number;
  /** Two structs, for the input and the output: start, size and position. */
  readonly #structs: number;
  #bytes!: Buffer;
  #words!: Int32Array;

  static take(): ZstdDecoder {
    const decoder = ZstdDecoder.#idle ?? new ZstdDecoder();
    ZstdDecoder.#idle = undefined;
    return decoder;
  }

  private constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(base64, 'base64'));
    const env = { emscripten_notify_memory_growth: () => this.#view() };
    const wasm = (this.#wasm = new WebAssembly.Instance(compiled, { env }).exports);
    this.#view();
    this.#context = wasm.ZSTD_createDCtx();
    this.#input = wasm.malloc(STEP_BYTES);
    this.#output = wasm.malloc(STEP_BYTES);
    this.#structs = wasm.malloc(24);
  }

  /** Takes up to `STEP_BYTES`. What it returns lasts until the next step. */
  step(input: Buffer): Buffer {
    const at = this.#structs >> 2;
    this.#bytes.set(input, this.#input);
    this.#words.set([this.#input, input.length, 0, this.#output, STEP_BYTES, 0], at);
    this.wanted = this.#wasm.ZSTD_decompressStream(this.#context, this.#structs + 12, this.#structs);
    if (this.wanted < 0 && this.wanted > -MAX_ERROR)
      throw new CompressionError(CAUSES[-this.wanted] ?? 'it is damaged');
    this.used = this.#words[at + 2]!;
    return this.#bytes.subarray(this.#output, this.#output + this.#words[at + 5]!);
  }

  /** For the next taker, if it stands between frames. */
  release(): void {
    if (this.wanted === 0 && this.#bytes.length <= MAX_IDLE_BYTES) ZstdDecoder.#idle = this;
  }

  #view(): void {
    this.#bytes = Buffer.from(this.#wasm.memory.buffer);
    this.#words = new Int32Array(this.#wasm.memory.buffer);
  }
}
