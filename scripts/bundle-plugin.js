// Makes the OpenClaw plugin's package from what tsc built. OpenClaw copies a plugin with all its dependencies each time
// that it loads it, so everything is bundled but the SDK, whose licence does not allow that.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const SOURCE = 'dist/src/openclaw-plugin';
const TARGET = 'dist/openclaw-plugin';
const SDK = '@anthropic-ai/claude-agent-sdk';
const TESTED_OPENCLAW = '2026.9.6';
const ID = 'claude-sdk';
const DESCRIPTION = "Runs OpenClaw's agents on the Claude Agent SDK, with OpenClaw's own tools, hooks and transcript";

const read = (file) => readFileSync(file, 'utf8');
const writeJson = (name, value) => writeFileSync(`${TARGET}/${name}`, `${JSON.stringify(value, null, 2)}\n`);
const { version, license, peerDependencies } = JSON.parse(read('package.json'));

/** The plugin checks for each of these when it is loaded. */
const hostFunctions = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.js'))
  .flatMap((name) => read(`${SOURCE}/${name}`).match(/(?<=\bhost\.)[a-z]\w+/g) ?? []);

const { output } = await build({
  input: `${SOURCE}/index.js`,
  platform: 'node',
  external: [SDK, /^openclaw\//],
  transform: {
    define: {
      TESTED_OPENCLAW: JSON.stringify(TESTED_OPENCLAW),
      HOST_FUNCTIONS: JSON.stringify([...new Set(hostFunctions)]),
    },
  },
  output: { dir: TARGET, cleanDir: true, chunkFileNames: '[name].js' },
});

writeJson('package.json', {
  name: 'clawparse-openclaw-plugin',
  version,
  description: DESCRIPTION,
  license,
  type: 'module',
  dependencies: { [SDK]: peerDependencies[SDK] },
  openclaw: { extensions: ['./index.js'], compat: { pluginApi: `>=${TESTED_OPENCLAW}` } },
});

writeJson('openclaw.plugin.json', {
  id: ID,
  name: 'Claude Agent SDK',
  description: DESCRIPTION,
  activation: { onStartup: true, onAgentHarnesses: [ID] },
  configSchema: { type: 'object', additionalProperties: false, properties: {} },
});

const bundled = output
  .flatMap(({ moduleIds = [] }) => moduleIds)
  .flatMap((id) => /^.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(id)?.[0] ?? []);
const licences = [...new Set(bundled)].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[sc]e/i.test(name));
  return `${JSON.parse(read(`${folder}/package.json`)).name}\n\n${read(`${folder}/${file}`)}`;
});
writeFileSync(`${TARGET}/LICENSES.txt`, licences.join('\n\n'));
copyFileSync('LICENSE', `${TARGET}/LICENSE`);
// The manual's section on the plugin, with its headings one level up.
const [section] = /^## The OpenClaw plugin$[^]*/m.exec(read('docs/runtime.md'));
writeFileSync(`${TARGET}/README.md`, section.replace(/^#(?=#)/gm, ''));
