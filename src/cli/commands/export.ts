import { CliError, defineCommand } from '../command.js';
import { storeFlags } from '../flags/store.js';

export const command = defineCommand({
  usage: 'export calls|turns|tools|sessions [FLAGS]',
  about: 'Writes a table for other programs, with each model call in it once.',
  flags: storeFlags,
  operands: 1,
  examples: ['clawparse export calls'],
  async run() {
    throw new CliError('No table can be exported yet.');
  },
});
