import { CliError, defineCommand, EXIT, type Command } from '../command.js';
import { COMMANDS } from '../commands.js';
import { COMPLETION_SCRIPTS } from '../completion-scripts.js';
import { print } from '../output/streams.js';
import { command as pipe } from './parse.js';

const SHELLS = Object.keys(COMPLETION_SCRIPTS);

export const command: Command = defineCommand({
  usage: `completions ${SHELLS.join('|')}`,
  about: 'Writes the script with which a shell completes commands, flags and their values.',
  flags: {},
  ignoresConfig: true,
  operands: 1,
  examples: [
    'eval "$(clawparse completions bash)"',
    'clawparse completions zsh > "${fpath[1]}/_clawparse"',
    'clawparse completions fish > ~/.config/fish/completions/clawparse.fish',
  ],
  async run(_, [shell = '']) {
    if (!SHELLS.includes(shell)) throw new CliError(`Which shell? Use: ${SHELLS.join(', ')}.`);
    const commands = await Promise.all(
      Object.entries(COMMANDS).map(async ([name, listing]) => {
        const { about, operands, subcommands = {} } = listing;
        const loaded = await Promise.all([...Object.values(subcommands), listing].map((each) => each.load()));
        const flags = Object.fromEntries(loaded.flatMap((each) => Object.entries(each.command.flags)));
        return { name, about, flags, operands: operands && [...operands, ...Object.keys(subcommands)] };
      }),
    );
    await print(COMPLETION_SCRIPTS[shell]!(commands, pipe.flags));
    return EXIT.done;
  },
});
