// Loads the CLI's bundle from bytecode that the build stored, which saves about 20 ms a run. Node 20 has no such
// cache of its own, and that of later releases is empty on a first run.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const FOLDER = import.meta.dirname;
/** V8 trusts bytecode that bears its version, but only the very build that wrote it is sure to read it. */
const BYTECODE = join(
  FOLDER,
  `${process.version}-${process.arch}-${statSync(process.execPath, { throwIfNoEntry: false })?.size}`,
);

const modules = new Map<string, { exports: unknown }>();

/** Takes the place of `require` in the bundle. */
export function load(id: string): unknown {
  if (!id.startsWith('./')) return require(id);
  let module = modules.get(id);
  if (!module) {
    modules.set(id, (module = { exports: {} }));
    compile(id, bytecodeOf(id)).runInThisContext()(module.exports, load, module, join(FOLDER, id), FOLDER);
  }
  return module.exports;
}

export function storeBytecode(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  mkdirSync(BYTECODE);
  for (const name of readdirSync(FOLDER).filter((file) => /-.+\.cjs$/.test(file))) {
    // Every function is compiled now, and then the flag is put back, since bytecode bears the flags too.
    setFlagsFromString('--no-lazy');
    const script = compile(name);
    setFlagsFromString('--lazy');
    writeFileSync(join(BYTECODE, `${name}.bin`), script.createCachedData());
  }
}

function compile(name: string, cachedData?: Buffer): Script {
  const filename = join(FOLDER, name);
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  return new Script(source, { filename, cachedData });
}

function bytecodeOf(name: string): Buffer | undefined {
  try {
    return readFileSync(join(BYTECODE, `${name}.bin`));
  } catch {
    return undefined;
  }
}
