// The files of sessions. Their names have only the start of an id, so the start of each is read too.
import { basename, dirname, sep } from 'node:path';
import type { Listing, TranscriptFacts } from '../../index.js';
import { CHATS, SESSION_FILE } from './layout.js';
import type { Projects } from './projects.js';

/** Where Gemini CLI cannot load a file, it sets that aside and writes another. */
const CHAT_FILE = /\.jsonl?(?:\.unreadable-\d+)?$/;
const HEAD_LENGTH = 1024;
/** Enough to get past a first message. */
const START_LENGTH = 256 * 1024;
const SPOKEN = /"type": ?"(?:gemini|user)"(?!,"content":\[\{"text":"<session_context>)/;

export interface Chat extends Head {
  path: string;
  /** The folder of its project. */
  project: string;
  id: string;
  isDocument: boolean;
  isSetAside: boolean;
  /** The session that started it as a sub-agent. */
  parentId: string | undefined;
}

interface Head {
  id?: string | undefined;
  projectHash?: string | undefined;
  startTime?: string | undefined;
  kind?: string | undefined;
  /** The name of the file that it is a fork of. */
  origin?: string | undefined;
}

/** Those in a project's `chats`, and in its sub-agents' folders. Anywhere else, only files with a session's name. */
export async function findChats(folder: string, project: string, listing: Listing): Promise<Chat[]> {
  const chats: Chat[] = [];
  const isChats = basename(folder) === CHATS;
  const isChat = isChats || parentIn(folder) !== undefined ? CHAT_FILE : SESSION_FILE;
  for (const entry of listing.readFolder(folder)) {
    const path = folder + sep + entry.name;
    if (!CHAT_FILE.test(entry.name) || entry.isDirectory()) {
      if (isChats && !entry.isFile()) chats.push(...(await findChats(path, project, listing)));
    } else if (isChat.test(entry.name)) {
      chats.push(await readChat(path, project, listing));
    }
  }
  return chats;
}

export async function readChat(path: string, project: string, listing: Listing): Promise<Chat> {
  const name = basename(path);
  const head = (await listing.readIndex(path, (found) => readHead(found, listing))) ?? {};
  return {
    ...head,
    path,
    project,
    id: head.id ?? name.split('.')[0]!,
    isDocument: /\.json(?!l)/.test(name),
    isSetAside: name.includes('.unreadable-'),
    parentId: parentIn(dirname(path)),
  };
}

function parentIn(folder: string): string | undefined {
  return basename(dirname(folder)) === CHATS ? basename(folder) : undefined;
}

/** By patterns, since a document's header does not end where its messages begin, and may be damaged. */
async function readHead(path: string, listing: Listing): Promise<Head> {
  // A fork's header holds the whole of its first prompt.
  const isFork = /^session-\d{13}-/.test(basename(path));
  // The read of the transcript itself reports what is wrong with it.
  const text = await listing.readText(path, isFork ? START_LENGTH : HEAD_LENGTH).catch(() => '');
  const field = (key: string): string | undefined => new RegExp(`"${key}": ?"([^"\\\\]+)"`).exec(text)?.[1];
  return {
    id: field('sessionId'),
    projectHash: field('projectHash'),
    startTime: field('startTime'),
    kind: field('kind'),
    origin: /"content": ?"Imported session from (?:[^"]*[\\/])?([^"]+)"/.exec(text)?.[1],
  };
}

/**
 * A session can have several files. Those that began at one time are copies: a document that was resumed into JSON lines,
 * or a project's folder that was copied to its new name. Older releases also began another file at each compaction.
 */
export async function addChats(chats: Chat[], projects: Projects, listing: Listing): Promise<void> {
  const idsByName = new Map(chats.map(({ path, id }) => [basename(path), id]));
  const starts = new Map<string, Set<string | undefined>>();
  const inOrder = chats.toSorted(
    (a, b) => compare(a.startTime, b.startTime) || ageOf(a, projects) - ageOf(b, projects),
  );
  await projects.search(inOrder.toReversed());
  for (const chat of inOrder) {
    const { path, id, startTime, origin, kind } = chat;
    const session = `${chat.projectHash} ${id}`;
    const known = starts.get(session) ?? new Set();
    const isCopy = known.has(startTime);
    if (known.size > 0 && !isCopy && (await isEmpty(path, listing))) continue;
    starts.set(session, known.add(startTime));
    const parentId = chat.parentId ?? (origin && idsByName.get(origin));
    const isSubagent = chat.parentId !== undefined || kind === 'subagent';
    const facts: TranscriptFacts = {
      id,
      role: isCopy ? 'copy' : 'live',
      continues: known.size > 1,
      info: { cwd: projects.rootOf(chat), parentId, kind: isSubagent ? 'subagent' : undefined },
    };
    if (chat.isDocument) listing.addDocument(path, facts);
    else listing.addFile(path, facts);
  }
}

/** A resume begins a file with the session's id, and then writes to the old one. */
async function isEmpty(path: string, listing: Listing): Promise<boolean | undefined> {
  const read = async (found: string): Promise<boolean> => {
    const text = await listing.readText(found, START_LENGTH);
    return text.length < START_LENGTH && !SPOKEN.test(text);
  };
  return listing.readIndex(path, read, 'is-empty');
}

/** Of copies, the youngest is the one that Gemini CLI goes on writing. */
function ageOf({ isSetAside, isDocument, project }: Chat, projects: Projects): number {
  return 4 * Number(isSetAside) + 2 * Number(isDocument) + Number(projects.isHashed(project));
}

function compare(a = '', b = ''): number {
  return a < b ? -1 : Number(a > b);
}
