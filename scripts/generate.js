// Writes the package's few non-JavaScript inputs as modules, so that it reads no file of its own and can be bundled.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { ZSTDDecoder } from 'zstddec/stream';

/** Of libzstd's decoder as zstddec ships it. transforms/input/zstd-decoder.ts depends on its exports. */
const LIBZSTD_SHA256 = '793b767467d8effccc43e8198c854f587835493a748512fa4352837a96fd1060';

/** That package's own wrapper loops for ever on damaged data, so only the WebAssembly that it loads is taken. */
async function libzstd() {
  const { instantiate } = WebAssembly;
  let bytes;
  WebAssembly.instantiate = (source, imports) => {
    if (!(source instanceof WebAssembly.Module)) bytes = Buffer.from(source);
    return instantiate(source, imports);
  };
  await new ZSTDDecoder().init();
  const digest = createHash('sha256').update(bytes).digest('hex');
  if (digest !== LIBZSTD_SHA256) throw new Error(`zstddec's decoder has changed: its SHA-256 is ${digest}.`);
  return bytes;
}

function write(name, text, comment = '') {
  writeFileSync(`dist/generated/${name}.js`, `${comment}export default '${text}';\n`);
}

mkdirSync('dist/generated', { recursive: true });
write('version', JSON.parse(readFileSync('package.json', 'utf8')).version);
for (const name of ['scanner', 'sums']) {
  write(name, readFileSync(`dist/${name}.wasm`, 'base64'));
  rmSync(`dist/${name}.wasm`);
}
const licence = readFileSync('node_modules/zstddec/LICENSE', 'utf8');
write('libzstd', (await libzstd()).toString('base64'), `/*! From zstddec.\n\n${licence}*/\n`);
