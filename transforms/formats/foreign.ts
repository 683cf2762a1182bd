// oxlint-disable no-control-regex

/** How much of the input `describeForeign` looks at. */
export const FOREIGN_SAMPLE_BYTES = 16 * 1024;

const SIGNS: [RegExp, string][] = [
  [/^\s*$/, 'it is empty'],
  [/^SQLite format 3/, 'it seems to be a SQLite database. Give it with --dir, as in `clawparse sessions --dir FILE`'],
  [/"traceSchema"\s*:/, 'it seems to be an OpenClaw trajectory (a debug trace). Read the .jsonl file of the same name'],
  [
    /"(?:parentUuid|leafUuid|isSidechain)"\s*:|"(?:file-history-snapshot|queue-operation)"/,
    'it seems to be a Claude Code log with no conversation in it',
  ],
  [/"session_id"\s*:/, 'it seems to be the output of a Claude SDK run. Read it with `clawparse FILE`'],
  [
    /"(?:session_meta|response_item|event_msg|turn_context|record_type|input_text)"/,
    'it seems to be a Codex log with no header or conversation in it',
  ],
  [
    /"(?:sessionID|id)"\s*:\s*"ses_/,
    'it seems to be a record of an OpenCode session. Give its file with --dir, or pipe in `opencode export`',
  ],
  [
    /^\{"type":"(?:summary|turn|alert)",.*"sessionId":/,
    "it seems to be clawparse's summaries, turns or alerts, without the events that they came from",
  ],
  [/^\s*\{\s*"agent:/, "it seems to be OpenClaw's session index. List it with `clawparse sessions --dir FOLDER`"],
  [/^\{"kind":"header"/, "it seems to be OpenClaw's cold storage. Read it with `clawparse sessions --dir FOLDER`"],
  [/^(?:PK\x03\x04|.{257}ustar)/s, 'it seems to be a zip or tar archive. Unpack it first'],
  [/[\0-\x08]/, 'it seems to be binary data'],
  [/^\s*</, 'it seems to be HTML or XML'],
  [/^[\s[]*(?:\{|\]\s*$)/, 'it seems to be JSON, but has no session header or message'],
  [/^[^\n]{0,500}?([,;\t])[^\n]*\n[^\n]*\1/, 'it seems to be CSV'],
];

/** Says what input with no transcript in it seems to be. */
export function describeForeign(sample: Buffer): string {
  const text = sample.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  const reason = SIGNS.find(([sign]) => sign.test(text))?.[1] ?? 'it seems to be plain text';
  return `No transcript found: ${reason}.`;
}
