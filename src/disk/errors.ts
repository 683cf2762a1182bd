import { messageOf } from '../../transforms/json-fields.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'it is not a folder',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

/** The code of an error for a source that was listed and is no longer there, but is not a file. */
export const GONE = 'CLAWPARSE_GONE';

/** Whether the error is for something that is not there, and so may have been moved. */
export function isGone(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === GONE;
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Why an operation failed, without the system call and path that Node adds. */
export function causeOf(error: unknown): string {
  return CAUSES[errorCode(error) ?? ''] ?? messageOf(error);
}
