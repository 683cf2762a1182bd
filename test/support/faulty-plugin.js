// A format that throws in whichever of its functions a record names.
const failIn = (place, where) => {
  if (where === place) throw new Error(`No ${place} today`);
};

const formatOf = (name) => ({
  name,
  fields: { format: 'word', id: 'id', said: 'text', fails: 'word' },
  recognizes: ({ format, fails }) => format === name && (failIn('recognizes', fails), true),
  create(emit, state = {}) {
    failIn('create', name);
    return {
      write({ id, said, fails }) {
        failIn('write', fails);
        state.fails ??= fails;
        if (said === undefined) return emit({ type: 'session', sessionId: id });
        const usage = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 1 };
        const blocks = fails === 'event' ? undefined : [{ type: 'text', text: said }];
        emit({ type: 'message', role: 'assistant', id, blocks, usage });
      },
      release: () => failIn('release', state.fails),
      finish: () => failIn('finish', state.fails),
      state: () => (failIn('state', state.fails), state),
    };
  },
});

export default function register({ registerFormat }) {
  registerFormat(formatOf('faulty'));
  registerFormat(formatOf('create'));
}
