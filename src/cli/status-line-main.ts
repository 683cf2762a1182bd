// `clawparse statusline` with no flags starts here, in a bundle that holds nothing else.
import { printStatusLine } from './status-line.js';

// All that can still fail is the write, once no one reads the line.
printStatusLine().catch(() => {});
