// Bundles the CLI from what tsc built. Loading a hundred ES modules one by one takes longer than most commands do.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

/** Libraries on the start-up path. The rest load on demand, from node_modules. */
const INLINED = ['zod', 'stream-json', 'stream-chain', 'fast-string-width', 'fast-string-truncated-width'];

/** Installed, these take 14 MB, of which the stdio server needs a twentieth. */
const MCP_LIBRARY = ['@modelcontextprotocol/server', '@modelcontextprotocol/core', '@opentelemetry/api'];
/** That library has its own copies of these. */
const IN_MCP_LIBRARY = ['ajv', 'ajv-formats', 'content-type', 'fast-deep-equal', 'fast-uri', 'json-schema-traverse'];

/** Installed, OpenTelemetry's exporter takes 27 MB. All its packages have the same licence. */
const OTLP_EXPORTER = 'dist/src/export/otlp/exporter.js';

/** Only the runtime needs ajv, which is five packages and 3 MB when installed. */
const TOOL_SCHEMA = 'dist/src/runtime/tools/schema.js';

const PRICE_CREDITS = readFileSync('dist/generated/prices.LICENSE.txt', 'utf8');

function licenceOf(name) {
  const file = readdirSync(`node_modules/${name}`).find((candidate) => /^licen[sc]e/i.test(candidate));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
}

/** Node 22 and later can cache the bytecode of what loads after this. */
const LAUNCHER = `#!/usr/bin/env node
require('node:module').enableCompileCache?.();
require(process.argv.slice(2).join() === 'statusline' ? './status-line-main.cjs' : './main.cjs');
`;

/** A getter for each use of another chunk's export would slow every command. A `let` needs its own. */
const plainExports = {
  name: 'plain-exports',
  renderChunk: (code) =>
    code.replace(
      /Object\.defineProperty\(exports, ["']([\w$]+)["'], \{\s*enumerable: true,\s*get: function ?\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/g,
      (getter, name, local) => (code.includes(`\nlet ${local}`) ? getter : `exports.${name} = ${local};`),
    ),
};

/** Its peers are ES modules only, and a tools module that imports clawparse/runtime must get the same one. */
const unbundledRun = {
  name: 'unbundled-run',
  resolveId: (id) => (id === './commands/run.js' ? { id: '../src/cli/commands/run.js', external: true } : null),
};

/** The status line seldom counts the store, and then does so with the main bundle's chunks. */
const sharedCount = {
  name: 'shared-count',
  resolveId: (id) => (id === './count.js' ? { id: './count.cjs', external: true } : null),
};

/** A bundle of its own, since it uses parts of zod that would otherwise join a chunk that other commands load. */
const separateMcp = {
  name: 'separate-mcp',
  resolveId: (id) => (id === '../../mcp/server.js' ? { id: './mcp-server.cjs', external: true } : null),
};

/** Each has these modules and all that they import, less what an earlier one has. Small chunks are slow to load. */
const GROUPS = {
  core: /cli[\\/]command\.js|fields[\\/]measure\.js/,
  store: /cli[\\/](?:flags[\\/](?:store|estimate)|output[\\/]reports)\.js|reports[\\/]usage[\\/]usage\.js/,
  reader: /transforms[\\/]reader\.js/,
};

function bundle(input, output, { plugins = [], treeshake = true, inlined = INLINED } = {}) {
  const isInlined = (id) => inlined.some((name) => id === name || id.startsWith(`${name}/`));
  return build({
    input,
    platform: 'node',
    treeshake,
    external: (id) => /^[\w@]/.test(id) && !/^[a-z]:/i.test(id) && !isInlined(id),
    plugins: [unbundledRun, separateMcp, plainExports, ...plugins],
    output: {
      dir: 'dist/bin',
      format: 'cjs',
      minify: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      ...output,
    },
  });
}

/** The library uses these modules too, so each is replaced by itself with its packages. */
function inlinePackages(file, packages, external) {
  return build({
    input: file,
    platform: 'node',
    external,
    resolve: { mainFields: ['module', 'main'], conditionNames: ['module', 'import', 'node', 'default'] },
    output: {
      file,
      codeSplitting: false,
      minify: true,
      postBanner: `/*! Holds ${packages}; see dist/bin/LICENSES.txt. */`,
    },
  });
}

await inlinePackages(OTLP_EXPORTER, '@opentelemetry packages. Copyright The OpenTelemetry Authors');
await inlinePackages(TOOL_SCHEMA, 'ajv and its dependencies', /\/transforms\//);

const groups = Object.entries(GROUPS).map(([name, test], at) => ({ name, test, priority: 9 - at }));
await bundle(['dist/src/cli/main.js', 'dist/src/reports/status/count.js'], {
  cleanDir: true,
  codeSplitting: { groups },
});
await bundle(
  'dist/src/cli/status-line-main.js',
  { codeSplitting: false, dynamicImportInCjs: false },
  { plugins: [sharedCount], treeshake: { moduleSideEffects: false } },
);
await bundle({ 'mcp-server': 'dist/src/mcp/server.js' }, {}, { inlined: [...INLINED, ...MCP_LIBRARY] });
await bundle('dist/src/scan/clawparse-scan-worker.js');
await bundle('dist/src/search/clawparse-search-worker.js');
writeFileSync('dist/bin/clawparse.cjs', LAUNCHER, { mode: 0o755 });
const licences = [...INLINED, 'zstddec', ...MCP_LIBRARY, ...IN_MCP_LIBRARY, '@opentelemetry/otlp-exporter-base'].map(
  licenceOf,
);
writeFileSync('dist/bin/LICENSES.txt', [...licences, PRICE_CREDITS].join('\n\n'));
