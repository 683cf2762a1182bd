import { causeOf, errorCode } from '../disk/errors.js';
import { EXIT, type CliError } from './command.js';
import { findCommand } from './commands.js';
import { finishPaging, print, warn } from './output/streams.js';

async function main(args: string[]): Promise<number> {
  if (args[0] === 'help') return main([...args.slice(1), '--help']);
  const { listing, rest = args } = findCommand(args) ?? {};
  const { command } = await (listing?.load() ?? import('./commands/parse.js'));
  const running = command.start(rest, listing?.unpaged);
  if (running) return running;
  await print(command.help());
  return EXIT.done;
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
