// The one place where the stages are wired. Every command reads through this, so none can disagree about a source.
//
//   UTF-8 ─ framing ─ decoder ─ extractHeader ─ linkTools ─ accumulateUsage ─ more stages ─ emit
import { fuseStages, type StageLike } from './define-stage.js';
import type { TranscriptEvent } from './events.js';
import { scanner } from './fields/scanner.js';
import { Decoder, type DecodeOptions, type Scanning } from './formats/decoder.js';
import { LineScanner } from './formats/line-scanner.js';
import { Framer } from './input/framer.js';
import { Framing } from './input/framing.js';
import type { LineSink } from './input/line-cutter.js';
import type { Damage } from './input/to-utf8.js';
import { createInterleavedStages } from './interleaved-stages.js';
import type { LazyEvent } from './lazy-events.js';
import { createSessionStages } from './session-stages.js';
import type { Emit } from './stage.js';
import type { HeaderOptions } from './stages/extract-header.js';
import type { ReaderState } from './state-schemas.js';

export interface ReaderOptions extends DecodeOptions, HeaderOptions {
  /** More stages, after the built-in ones. Their state is part of the one checkpoint. */
  stages?: readonly StageLike[] | undefined;
}

/** How the package's own readers differ from a full read. */
export interface ReaderHooks {
  /**
   * Scans lines in place of parsing them. The events are then `LazyEvent`s, which last until a reader next takes input,
   * so no stage of a user's may see them.
   */
  scanning?: Scanning | undefined;
  /** Receives lines before the framer does, and may skip lines, as a search does. */
  fastPath?: ((framer: Framer, decoder: Decoder) => LineSink) | undefined;
  /** Sees each record, or each damaged piece of input, before its events. */
  onInput?: Decoder['onInput'];
  /** Ends the reader at the decoder, for a caller that keeps the sessions' stages itself, as a tail does. */
  decodeOnly?: boolean | undefined;
}

export interface Reader {
  write(input: Buffer | Damage): void;
  /** For a caller that has parsed records, or live events, in place of bytes. */
  readonly decoder: Decoder;
  writeEvent: Emit<TranscriptEvent>;
  /** How many lines it has read. */
  readonly line: number;
  /** Whether no line or record is half read. */
  readonly isBetweenRecords: boolean;
  finish(): void;
  state(): ReaderState;
}

export function createReader(
  emit: Emit<TranscriptEvent>,
  options: ReaderOptions = {},
  hooks: ReaderHooks = {},
  state?: ReaderState,
): Reader {
  const more = fuseStages(options.stages ?? [], emit, state?.stages);
  const session = hooks.decodeOnly ? undefined : createSessionStages(more.write, options, state?.session);
  const interleaved = session && createInterleavedStages(more.write, session.write, state?.interleaved);
  const writeEvent: Emit<LazyEvent> =
    session && interleaved
      ? (event) => (decoder.current?.isInterleaved ? interleaved.write(event) : session.write(event))
      : (more.write as Emit<LazyEvent>);
  const { scanning } = hooks;
  const decoder: Decoder = new Decoder(writeEvent, options, state?.decoder, scanning);
  decoder.onInput = hooks.onInput;
  const framer = new Framer(decoder, options.imageData, state?.framing);
  const lines = scanning ? new LineScanner(framer, decoder, scanning) : hooks.fastPath?.(framer, decoder);
  const framing = new Framing(framer, lines, state?.framing?.partial);

  function scanned(take: () => void): void {
    if (!scanning) return take();
    scanner().clear();
    take();
    decoder.retain();
    session?.retain();
  }

  return {
    write: (input) => scanned(() => framing.write(input)),
    get line() {
      return framer.line;
    },
    decoder,
    writeEvent,
    get isBetweenRecords() {
      return framing.isBetweenRecords;
    },
    finish: () => scanned(() => [framing, decoder, session, interleaved, more].forEach((stage) => stage?.finish())),
    state: () => ({
      framing: framing.state(),
      decoder: decoder.state(),
      session: session?.state(),
      interleaved: interleaved?.state(),
      stages: more.state(),
    }),
  };
}
