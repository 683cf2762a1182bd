// The pager and the completions, in real shells.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { header, reply, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { commandLine, isLinuxCi, openTerminal } from '../support/terminal.js';

const notes = Array.from({ length: 30 }, (_, n) => reply(n + 2, `Note ${n + 1}.`));

test('only long text goes to the pager, and nothing is lost if that cannot be run', async (context) => {
  const state = stateFolder({ 's1.jsonl': [header(), user(1, 'Take notes'), ...notes] });
  const terminal = openTerminal(context, { env: { OPENCLAW_STATE_DIR: state, PAGER: "sed 's/^/paged:/'" } });
  let runs = 0;
  function run(args, before = '') {
    terminal.enter(`clear; ${before} ${commandLine(...args)}; echo "run ${++runs}: $?"`);
    return terminal.shows(`run ${runs}: 0`);
  }

  expect(await run(['show', 's1'])).toContain('paged:  Note 30.');
  expect(await run(['sessions'])).toMatch(/^s1 .*Take notes/m);
  expect(await run(['show', 's1', '--no-pager'])).toMatch(/^ {2}Note 30/m);
  expect(await run(['show', 's1', '--json'])).not.toContain('paged:');
  expect(await run(['show', 's1'], 'PAGER=no-such-pager')).toMatch(/^ {2}Note 30/m);
  expect(await run(['show', 's1'], 'PAGER="head -1"')).not.toContain('Note');
});

const SHELLS = {
  bash: { shell: ['bash', '--norc'], setUp: (script) => `source ${script}` },
  zsh: { shell: ['zsh', '-f'], setUp: (script) => `autoload compinit; compinit -u -D; source ${script}` },
  fish: { shell: ['fish', '--no-config'], setUp: (script) => `set fish_autosuggestion_enabled 0; source ${script}` },
};

test.for(Object.keys(SHELLS))('%s completes commands, flags and values', async (name, context) => {
  context.skip(spawnSync(name, ['--version']).status !== 0 && !isLinuxCi, `No ${name} on PATH.`);
  const cwd = tempFolder({ 'allotment/s1.jsonl': '', 'bin/clawparse': '' });
  const script = writeFile(path.join(cwd, 'script'), clawparse(['completions', name]).stdout);
  spawnSync('chmod', ['+x', path.join(cwd, 'bin/clawparse')]);
  const env = { PATH: `${path.join(cwd, 'bin')}:${process.env.PATH}` };
  const terminal = openTerminal(context, { cwd, env, columns: 200, shell: SHELLS[name].shell });
  terminal.enter(`${SHELLS[name].setUp(script)}; echo set''up`);
  await terminal.shows('setup');

  terminal.type('clawparse brow\t--sor\tcos\t--di\tallo\t');
  expect(await terminal.shows('allotment/')).toMatch(/clawparse browse --sort[ =]cost --dir[ =]allotment\//);
  await terminal.press('C-u');
  terminal.type('clawparse --summ\tallo\ts\t');
  expect(await terminal.shows('s1.jsonl')).toContain('clawparse --summary allotment/s1.jsonl');
});

test('a narrow table gives its room to the title before the bar', () => {
  const title = 'Water the tomatoes at six instead of noon';
  const state = stateFolder({ 's1.jsonl': [header(), user(1, title), ...notes] });
  const table = (COLUMNS) => clawparse(['usage', '--by', 'session', '--dir', state], { env: { COLUMNS } }).stdout;
  expect(table('80')).not.toContain('█');
  expect(table('80')).toContain(title.slice(0, 24));
  expect(table('180')).toMatch(new RegExp(`${title}.*█`));
});

test('an unknown shell is refused', () => {
  expect(clawparse(['completions', 'csh'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bash, zsh, fish'),
  });
});
