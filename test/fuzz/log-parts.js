// What the random logs of Claude Code and Codex are made of.
export const LONG = `Process exited with code 3\n${'a "long" text, señor 🌱\n'.repeat(60)}`;
export const WORDS = ['Water the beans', 'é😀\n"quoted"', '/review 12', LONG];

export const tokensOf = (random) => [
  random.below(3),
  1 + random.below(900),
  random.below(2) * 5000,
  random.below(2) * 70,
];
