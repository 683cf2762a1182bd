import { existsSync } from 'node:fs';
import { causeOf, errorCode } from '../disk/errors.js';
import { CliError, EXIT, type Command } from './command.js';
import { COMMANDS, findCommand } from './commands.js';
import { finishPaging, print, warn } from './output/streams.js';
import { didYouMean } from './suggest.js';

async function main(args: string[]): Promise<number> {
  if (args[0] === 'help') return main([...args.slice(1), '--help']);
  const { listing, rest = args } = findCommand(args) ?? {};
  const { command } = await (listing?.load() ?? loadUnnamed(args));
  const running = command.start(rest, args.slice(0, args.length - rest.length).join(' ') || 'parse', listing?.unpaged);
  if (running) return running;
  await print(command.help());
  return EXIT.done;
}

function loadUnnamed(args: string[]): Promise<{ command: Command }> {
  const [first = ''] = args;
  const guess = /^[a-z]+$/i.test(first) && !existsSync(first) && didYouMean(first, Object.keys(COMMANDS));
  if (guess)
    throw new CliError(
      `There is no command or file "${first}".${guess} The commands are: ${Object.keys(COMMANDS).join(', ')}.`,
    );
  const isAlone = args.every((arg) => arg === '--no-config' || arg === '--no-pager') && process.stdin.isTTY;
  return isAlone ? import('./commands/overview.js') : import('./commands/parse.js');
}

function exitCodeOf(error: unknown): number {
  // A reader that closes the pipe, such as `head`, has all that it wanted.
  if (errorCode(error) === 'EPIPE') return EXIT.done;
  warn(causeOf(error));
  return (error as Partial<CliError> | undefined)?.exitCode ?? EXIT.trouble;
}

// A failed write also rejects its `print`, which is where it is handled.
process.stdout.on('error', () => {});

main(process.argv.slice(2))
  .finally(finishPaging)
  .then(
    (code) => (process.exitCode = code),
    // Exits at once, since stdin may still be open.
    (error: unknown) => process.exit(exitCodeOf(error)),
  );
