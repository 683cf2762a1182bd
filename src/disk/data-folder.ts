import { isAbsolute, join } from 'node:path';
import { userHome } from './paths.js';

/** Where clawparse keeps what it cannot rebuild from the transcripts. */
export function dataFolder(env = process.env): string {
  if (env.CLAWPARSE_DATA_DIR) return env.CLAWPARSE_DATA_DIR;
  const home = userHome(env);
  if (process.platform === 'win32')
    return join(env.LOCALAPPDATA ?? join(home, 'AppData', 'Local'), 'clawparse', 'Data');
  if (process.platform === 'darwin') return join(home, 'Library', 'Application Support', 'clawparse');
  const { XDG_DATA_HOME: named } = env;
  return join(named && isAbsolute(named) ? named : join(home, '.local', 'share'), 'clawparse');
}
