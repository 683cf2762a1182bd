// Takes libzstd's decoder, as WebAssembly, out of zstddec and writes it as the module `#libzstd`. That package's own
// wrapper is of no use here: it loads through `fetch`, and loops for ever on damaged data.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import binaryen from 'binaryen';

const read = (file) => readFileSync(`node_modules/zstddec/${file}`, 'utf8');
const [stored] = /AGFzbQ[\w+/=]+/.exec(read('dist/zstddec-stream.mjs'));

// It was built for size. Inlining its small functions saves a sixth of the time.
const wasm = binaryen.readBinary(Buffer.from(stored, 'base64'));
const { BulkMemory, BulkMemoryOpt, SignExt, NontrappingFPToInt, MutableGlobals } = binaryen.Features;
wasm.setFeatures(BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | MutableGlobals);
binaryen.setOptimizeLevel(3);
binaryen.setShrinkLevel(0);
binaryen.setAlwaysInlineMaxSize(60);
binaryen.setFlexibleInlineMaxSize(200);
binaryen.setAllowInliningFunctionsWithLoops(true);
wasm.optimize();

const base64 = Buffer.from(wasm.emitBinary()).toString('base64');
mkdirSync('dist', { recursive: true });
writeFileSync('dist/libzstd.js', `/*! From zstddec.\n\n${read('LICENSE')}*/\nexport default '${base64}';\n`);
