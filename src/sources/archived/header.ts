// The first line of each part. That of a copy's last part describes the copy.
import * as z from 'zod';
import { asObject, tryParse } from '../../../transforms/json-fields.js';

export const ARCHIVE_VERSION = 1;

const text = z.string().optional();
const flag = z.boolean().optional();

const checksumSchema = z.object({
  /** The length and hash of all but the unfinished bytes. */
  bytes: z.number(),
  sha256: z.string(),
  /** How many more there are that their writer may yet change, such as half a line. A later part supersedes them. */
  unfinished: z.number(),
});

const infoSchema = z.object({
  key: text,
  isCurrent: flag,
  isKeyMadeUp: flag,
  alias: text,
  title: text,
  fallbackTitle: text,
  agent: text,
  cwd: text,
  kind: z.enum(['chat', 'cron', 'subagent', 'hook', 'acp']).optional().catch(undefined),
  channel: text,
  cronName: text,
  cronId: text,
  parentId: text,
  parentKey: text,
  parentFile: text,
  isArchived: flag,
  runsIn: z.array(z.object({ id: z.string(), app: text })).optional(),
});

/** What the app's listing said of the transcript. */
const factsSchema = z.object({
  app: z.string(),
  id: z.string(),
  role: z.enum(['live', 'reset', 'deleted', 'trim', 'copy']),
  continues: flag,
  agent: text,
  info: infoSchema.optional(),
  /** Where it was, and its reader's `preference`. */
  origin: z.object({ kind: z.string(), path: z.string(), sessionId: text, name: text }),
  preference: z.number().optional(),
  /** The folder that was listed, and whether the user named it. */
  root: z.string(),
  isRootNamed: flag,
  /** It is another program's log that the app keeps in its own folder, and only its linker reads. */
  isLinked: flag,
  /** In place of a transcript: why the app's index says that there is none. */
  missing: text,
});

const headerSchema = z.object({
  clawparseArchive: z.literal(ARCHIVE_VERSION),
  archivedAt: z.number(),
  facts: factsSchema,
  /** The origin's last write. */
  time: z.number(),
  /** The origin's, once all that it then held is stored. */
  stamp: text,
  /** Of this part and those before it. */
  content: checksumSchema,
  /** The content is events with no text. */
  hasNoText: flag,
  /** Then of the origin's records, once they are all stored. */
  original: checksumSchema.optional(),
  /** The names of damaged copies whose content this one has. */
  replaces: z.array(z.string()).optional(),
});

export type Checksum = z.infer<typeof checksumSchema>;
export type Facts = z.infer<typeof factsSchema>;
export type Header = z.infer<typeof headerSchema>;

/** With only the fields of the format, in its order. */
export function normalizeFacts(facts: Facts): Facts {
  return factsSchema.parse(facts);
}

export function parseHeader(line: string): Header {
  const record = asObject(tryParse(line));
  if (Number(record?.clawparseArchive) > ARCHIVE_VERSION)
    throw new Error('a newer clawparse wrote this part of the archive');
  const { data } = headerSchema.safeParse(record);
  if (!data) throw new Error('this part of the archive is damaged');
  return data;
}
