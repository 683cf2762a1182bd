import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Listing } from '../../index.js';
import { addChats, findChats, readChat, type Chat } from './chats.js';
import { CHATS, isProject, projectAbove, tmpIn } from './layout.js';
import { Projects } from './projects.js';

export async function list(root: string, listing: Listing): Promise<void> {
  const isFile = !statSync(root).isDirectory();
  const project = projectAbove(root) ?? (isFile ? dirname(root) : isProject(root) ? root : undefined);
  const projects = await Projects.read(dirname(project ? dirname(project) : tmpIn(root)), listing);
  const chats: Chat[] = [];
  if (project) {
    await projects.add(project);
    if (isFile) chats.push(await readChat(root, project, listing));
    else chats.push(...(await findChats(project === root ? join(root, CHATS) : root, project, listing)));
  } else {
    if (tmpIn(root) !== root) chats.push(...(await findChats(root, root, listing)));
    for (const entry of listing.readFolder(tmpIn(root))) {
      if (entry.isFile()) continue;
      const folder = join(tmpIn(root), entry.name);
      // Reading it has it watched, for its first session.
      listing.readFolder(folder);
      await projects.add(folder);
      chats.push(...(await findChats(join(folder, CHATS), folder, listing)));
    }
  }
  await addChats(chats, projects, listing);
}
