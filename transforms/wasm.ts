// Loads what an `assembly/` folder compiles to.

const PAGE_BYTES = 64 * 1024;

export type Constants<Name extends string> = Record<Name, { value: number }>;

export interface Instance extends Constants<'FREE_MEMORY'> {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
}

// Node has WebAssembly, but its types come only with those of the DOM.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Instance };
};

const compiled = new Map<string, object>();

/** Each has its own memory. The caller names the exports that it uses. */
export function instantiate<Exports extends Instance>(base64: string): Exports {
  if (!compiled.has(base64)) compiled.set(base64, new WebAssembly.Module(Buffer.from(base64, 'base64')));
  return new WebAssembly.Instance(compiled.get(base64)!).exports as Exports;
}

/** Makes the memory at least this large. Views of it must then be made anew. */
export function growTo({ memory }: Instance, bytes: number): void {
  if (bytes > memory.buffer.byteLength) memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES));
}

export function nextPage(position: number): number {
  return Math.ceil(position / PAGE_BYTES) * PAGE_BYTES;
}
