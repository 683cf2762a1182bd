// Writes the package's few non-JavaScript inputs as modules, so that it reads no file of its own and can be bundled.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

/** Of libzstd's decoder as zstddec ships it. transforms/input/zstd-decoder.ts depends on its exports. */
const LIBZSTD_SHA256 = '793b767467d8effccc43e8198c854f587835493a748512fa4352837a96fd1060';

/** That package's own wrapper loops for ever on damaged data, so only the WebAssembly that it holds in base64 is taken. */
function libzstd() {
  const wrapper = readFileSync(new URL(import.meta.resolve('zstddec/stream')), 'utf8');
  const bytes = Buffer.from(/AGFzbQ[\w+/=]+/.exec(wrapper)?.[0] ?? '', 'base64');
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
write('libzstd', libzstd().toString('base64'), `/*! From zstddec.\n\n${licence}*/\n`);
