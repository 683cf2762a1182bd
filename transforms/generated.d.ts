/** Text that the build writes as a module, so that a bundler needs no other file of this package. */
declare const text: string;
export default text;
