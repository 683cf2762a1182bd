import { STATUS_LINE_APP as app } from '../../apps/status-lines.js';
import { recount } from '../../reports/status/spend.js';
import { defineCommand, EXIT } from '../command.js';
import { printStatusLine } from '../status-line.js';

export const command = defineCommand({
  usage: 'statusline',
  about: `Prints ${app.name}'s status line from the JSON on stdin: the plan's limits, the\ncost of the session and of today, and the context. It keeps the limits for\n\`clawparse limits\`.`,
  flags: { recount: { value: 'LOG', help: 'Only count the costs anew, as it does in the background' } },
  ignoresConfig: true,
  operands: 0,
  examples: [app.statusLine!.setting],
  async run(values) {
    await (values.recount === undefined ? printStatusLine() : recount(app, values.recount));
    return EXIT.done;
  },
});
