import type { TranscriptEvent } from '../../../transforms/events.js';
import { isFinalFailure, isPrompt } from '../../../transforms/rules/turns.js';
import { commandLine, paint } from '../../render/text/screen.js';
import type { ViewEvent } from '../../render/view.js';
import { resumeCommandOf } from '../../reports/resume.js';
import { sessionFilter } from '../../store/filters.js';
import { hasBounds, type Slice } from '../../store/sessions/slice.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { CliError, defineCommand, EXIT, wholeNumber } from '../command.js';
import { ConversationCount } from '../output/conversation-count.js';
import { estimateOptionsOf, priceFlags } from '../flags/estimate.js';
import { eventFlags, openEventOutput } from '../output/events.js';
import { screenOf, type FormatValues } from '../flags/format.js';
import { openRedaction, type RedactValues } from '../flags/redaction.js';
import { otherAppsNote } from '../output/other-apps.js';
import { print } from '../output/streams.js';
import { pickPart } from '../pick-session.js';
import { RunningEstimate } from '../output/running-estimate.js';
import { openStore, storeFlags } from '../flags/store.js';

export const command = defineCommand({
  usage: 'show ID [FLAGS]',
  about:
    'Shows one session. ID is its id or the start of it, a session key, or `latest`.\nID@2 is its second conversation, and ID@last its last.',
  flags: {
    last: { value: 'N', help: 'Only the last N turns' },
    turn: { value: 'N[-M]', help: 'Only this turn, or these; 5- is from the fifth on' },
    at: { value: 'ENTRY', help: 'Only the turn that holds the entry with this id, which is shown in full' },
    all: { help: 'Include abandoned branches' },
    ...eventFlags,
    ...priceFlags,
    ...storeFlags,
  },
  operands: 1,
  examples: [
    'clawparse show latest --last 3',
    'clawparse show 3f9a --turn 12 --full',
    'clawparse show agent:main:main --json',
    'clawparse show latest@last --redact --format html > conversation.html',
  ],
  async run(values, [id]) {
    if (id === undefined)
      throw new CliError('Which session? Try `clawparse show latest`, or an id from `clawparse sessions`.');
    const asked = { last: wholeNumber('last', values.last), turns: turnRange(values.turn), at: values.at };
    if (asked.last === 0) throw new CliError('--last takes 1 or more.');
    const output = await openEventOutput(values, 'text');
    const isForPeople = output.format !== 'json';
    const estimate = new RunningEstimate(await estimateOptionsOf(values, true));
    const { snapshot, query } = await openStore(values);
    const passes = sessionFilter(query);
    const sessions = snapshot.sessions.filter(({ session }) => passes(session));
    const { stored, conversation } = await pickPart(sessions, id, values, () => otherAppsNote(values, snapshot));
    const slice: Slice = { ...asked, conversation, since: query.since, until: query.until };

    const isPartial = hasBounds({ ...slice, conversation: undefined });
    const spanned = new ConversationCount();
    let [entries, lastTurn, held] = [0, 0, [] as TranscriptEvent[]];
    const onEntry = (entry: ViewEvent, turn: number): void => {
      entries++;
      if (isForPeople && (isPrompt(entry) || (turn !== lastTurn && isFinalFailure(entry)))) entry.turnNumber = turn;
      lastTurn = turn;
    };
    for await (const batch of readSession(stored, values.all ? 'all' : 'branch', {
      imageData: output.imageData,
      slice,
      onEntry,
    })) {
      // Pages and Markdown count their conversations themselves.
      if (!isForPeople) for (const event of batch) spanned.add(event);
      else await estimate.follow(batch, { stored, conversation, isPartial });
      held = held.concat(batch);
      if (entries > 0) await output.write(held.splice(0));
    }
    if (entries === 0 && isPartial) {
      throw new CliError(
        `No part of "${id}" is at that place or time. \`clawparse turns\` lists its turns.`,
        EXIT.failed,
      );
    }
    await output.write(held);
    await output.finish();
    if (output.format === 'text') await printResume(stored, values);
    spanned.warn();
    return EXIT.done;
  },
});

async function printResume(stored: StoredSession, values: FormatValues & RedactValues): Promise<void> {
  const command = resumeCommandOf(stored);
  if (command === undefined) return;
  const [screen, { mask }] = [screenOf(values), await openRedaction(values)];
  await print(commandLine(screen, mask(command), paint(screen, 'dim', 'Resume: ')));
}

function turnRange(text: string | undefined): Slice['turns'] {
  if (text === undefined) return undefined;
  const [, first, dash, last] = /^(\d+)(?:(-)(\d+)?)?$/.exec(text) ?? [];
  const range = { first: Number(first), last: Number(last ?? (dash ? Infinity : first)) };
  if (range.first >= 1 && range.first <= range.last) return range;
  throw new CliError(`--turn does not take "${text}". Give a number from 1, or a range such as 3-5.`);
}
