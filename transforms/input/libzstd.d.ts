/** libzstd's decoder: WebAssembly, in base64. The build writes it, with .extract-zstd.js. */
declare const base64: string;
export default base64;
