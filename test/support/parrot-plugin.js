// A plugin whose format is lazy. It holds each phrase until the next line, and says what the helpers find in it.
const INPUT = { command: 'text' };

export default function register({ registerFormat }) {
  registerFormat({
    name: 'parrot',
    isLazy: true,
    fields: { parrot: 'id', at: 'time', said: 'text', asked: 'text', used: 'json' },
    recognizes: ({ parrot }) => parrot !== undefined,
    create(emit, state = {}, { embedded, includes, isSameText, parse, project, readUsage, startsWith, stringOf }) {
      function flush() {
        if (state.held) emit(state.held);
        state.held = undefined;
      }
      return {
        write({ parrot: id, at: timestamp, said = '', asked, used }) {
          flush();
          if (isSameText(id, 'open')) return emit({ type: 'session', sessionId: 'perch', timestamp });
          const blocks = [{ type: 'text', text: said }];
          const input = asked && embedded(asked);
          if (input) blocks.push({ type: 'tool_use', id, name: 'peck', action: 'command', input });
          const details = {
            command: stringOf(project(INPUT, input).command),
            found: [
              startsWith(said, 'Polly'),
              startsWith(said, 'Polly "é'),
              includes(said, 'nut'),
              includes(said, '\n'),
            ],
            used: parse(used),
          };
          state.held = { type: 'message', role: 'assistant', id, timestamp, blocks, usage: readUsage(used), details };
        },
        finish: flush,
        state: () => state,
      };
    },
  });
}
