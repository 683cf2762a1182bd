// The files that a session changed, the commands that it ran and the messages that it sent.
import type { MessageEvent, ToolResultEvent, ToolUseBlock } from '../../../transforms/events.js';
import { actionsOf, type Action } from '../../../transforms/formats/tool-actions.js';
import { clip } from '../../../transforms/rules/clip.js';
import { contentText } from '../../../transforms/rules/content.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { TurnCounter } from '../../../transforms/rules/turns.js';
import type { Extract } from './extract.js';

const TEXT_LENGTHS = { file: 400, command: 400, message: 2000 };
const NAME_LENGTH = 100;
const ERROR_LENGTH = 160;

export interface StoredAction extends Action {
  tool: string;
  time: number | undefined;
  /** The same in each copy of the call; 0 where it has no time to tell it by. */
  identity: number;
  turn: number;
  conversation: number;
  isHeartbeat?: true | undefined;
  outcome: 'ok' | 'failed' | 'unanswered';
  error?: string | undefined;
}

export const actionsExtract: Extract<StoredAction[]> = {
  name: 'actions',
  create() {
    const all: StoredAction[] = [];
    const pairing = new ToolPairing<StoredAction[]>();
    const counter = new TurnCounter();

    function open({ id, name, input }: ToolUseBlock, message: MessageEvent, index: number): StoredAction[] {
      if (message.duplicate) return [];
      const ownTime = readTime(message.messageTimestamp ?? message.timestamp);
      return actionsOf(name, input).map(({ kind, text, channel, to }) => {
        const action: StoredAction = {
          kind,
          text: clip(text, TEXT_LENGTHS[kind]),
          channel: channel && clip(channel, NAME_LENGTH),
          to: to && clip(to, NAME_LENGTH),
          tool: name,
          time: readTime(message.timestamp),
          identity: 0,
          turn: counter.turn,
          conversation: counter.conversation,
          isHeartbeat: counter.isHeartbeat || undefined,
          outcome: 'unanswered',
        };
        if (ownTime !== undefined) action.identity = hashText(`${ownTime} ${index} ${id} ${action.text}`);
        all.push(action);
        return action;
      });
    }

    return {
      write(event) {
        counter.write(event);
        const actions = pairing.follow(event, open) ?? [];
        if (event.type === 'tool_result') for (const action of actions) settle(action, event);
      },
      finish: () => all,
    };
  },
};

function settle(action: StoredAction, { isError, blocks }: ToolResultEvent): void {
  action.outcome = isError ? 'failed' : 'ok';
  if (isError) action.error = clip(contentText(blocks), ERROR_LENGTH);
}
