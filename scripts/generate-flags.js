// Writes every command's flags as a module, so that config.json can be checked without loading the commands.
import { writeFileSync } from 'node:fs';
import { COMMANDS } from '../dist/src/cli/commands.js';
import { command as parse } from '../dist/src/cli/commands/parse.js';

const tables = { parse: parse.flags };

async function add(listings, prefix) {
  for (const [name, { load, subcommands = {} }] of Object.entries(listings)) {
    tables[prefix + name] = (await load()).command.flags;
    await add(subcommands, `${prefix}${name} `);
  }
}

await add(COMMANDS, '');
const text = JSON.stringify(tables, (key, value) => (key === 'help' && typeof value === 'string' ? '' : value));
writeFileSync('dist/generated/flags.js', `export default ${JSON.stringify(text)};\n`);
