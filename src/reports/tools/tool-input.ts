export { describeInput } from '../../../transforms/formats/tool-actions.js';
