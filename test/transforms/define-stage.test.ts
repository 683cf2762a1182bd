import path from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { createPipeline, defineStage, readEvents, redact, tailEvents } from '../../src/index.js';
import { conversation, jsonl, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { drain, namesOf } from '../support/live.js';
import { ofType, parse, through } from '../support/streams.js';

/** Follows each message with a note of how many there have been. */
const numbering = defineStage({
  name: 'numbering',
  stateSchema: z.number(),
  create: (emit, count = 0, { step = 1 }: { step?: number }) => ({
    write(event) {
      emit(event);
      if (event.type === 'message') emit({ type: 'custom', id: `#${(count += step)}` });
    },
    state: () => count,
  }),
});

const BYTES = Buffer.from(jsonl(conversation()));
const numbers = (events) => namesOf(ofType(events, 'custom'));
const sessionFile = () => path.join(tempFolder({ 's.jsonl': conversation() }), 's.jsonl');

test('a stage is a Transform with a checkpoint, which its schema guards', async () => {
  const events = await parse(BYTES);
  const first = numbering({ suspend: true });
  expect(numbers(await through(events.slice(0, 3), first))).toEqual(['#1', '#2']);
  expect(numbers(await through(events.slice(3), numbering({ checkpoint: first.checkpoint() })))).toEqual(['#3']);
  expect(() => numbering({ checkpoint: { ...first.checkpoint(), state: 'two' } })).toThrow('numbering() is damaged');
  await expect(through(['text'], numbering())).rejects.toThrow('takes events, not text');
});

test("fused stages keep their options, and their states are in the pipeline's checkpoint", async () => {
  const stages = [numbering, numbering({ step: 10 })];
  const first = createPipeline({ stages, suspend: true });
  const before = await through([BYTES.subarray(0, 700)], first);
  const after = await parse(BYTES.subarray(700), {
    stages,
    checkpoint: JSON.parse(JSON.stringify(first.checkpoint())),
  });
  expect(numbers([...before, ...after])).toEqual(['#10', '#1', '#20', '#2', '#30', '#3']);
  expect(() => createPipeline({ stages: [Readable.from([]) as never] })).toThrow('stages[0] is not a stage');
});

test('a full read takes them, and one that drops summaries does not make it foreign', async () => {
  const messages = defineStage({
    name: 'messages',
    create: (emit) => ({ write: (e) => e.type === 'message' && emit(e) }),
  });
  expect(namesOf(await drain(readEvents(sessionFile(), { stages: [messages] })))).toEqual(['e1', 'e2', 'e4']);
  const masking = redact();
  await parse([user(1, `sk-ant-${'a1'.repeat(20)}`)], { stages: [masking] });
  expect(masking.masked).toBeGreaterThan(0);
});

test('a tail that is left after every event gives each once', async () => {
  const file = sessionFile();
  const events = [];
  for (let checkpoint, count = -1; count < events.length;) {
    count = events.length;
    const tail = tailEvents(file, { checkpoint, stages: [numbering] });
    for await (const event of tail) if (events.push(event)) break;
    checkpoint = tail.checkpoint();
  }
  expect(namesOf(events)).toEqual(['s1', 'e1', '#1', 'e2', '#2', 'e3', 'e4', '#3']);
});

test('a waiting follow ends on return(), and when its stream is destroyed', async () => {
  const follow = () => tailEvents(sessionFile(), { follow: true, from: 'end' });
  const iterator = follow()[Symbol.asyncIterator]();
  const waiting = iterator.next();
  const stream = Readable.from(follow()).resume();
  await setTimeout(200);
  await iterator.return();
  expect(await waiting).toEqual({ done: true, value: undefined });
  await new Promise((resolve) => stream.destroy().on('close', resolve));
});

test('a checkpoint can be used twice, though the stage changes its state in place', async () => {
  const collecting = defineStage({
    name: 'collecting',
    stateSchema: z.custom<string[]>(Array.isArray),
    create: (_emit, types = []) => ({ write: ({ type }) => void types.push(type), state: () => types }),
  });
  const checkpoint = { ...collecting().checkpoint(), state: ['earlier'] };
  await through(await parse(BYTES), collecting({ checkpoint }));
  expect(checkpoint.state).toEqual(['earlier']);
});
