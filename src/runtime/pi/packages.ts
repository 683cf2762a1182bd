// Pi changed its npm scope. Today's packages are used where they load, and otherwise the old ones. What we
// call of them is the same, so the old ones' types stand for both.
import { errorCode } from '../../disk/errors.js';

type Packages = [
  typeof import('@mariozechner/pi-ai'),
  typeof import('@mariozechner/pi-agent-core'),
  typeof import('@mariozechner/pi-coding-agent'),
];

const CURRENT = ['@earendil-works/pi-ai/compat', '@earendil-works/pi-agent-core', '@earendil-works/pi-coding-agent'];
const OLD = ['@mariozechner/pi-ai', '@mariozechner/pi-agent-core', '@mariozechner/pi-coding-agent'];

const load = (names: string[]) => Promise.all(names.map((name) => import(name))) as Promise<Packages>;

export const [ai, agentCore, codingAgent] = await load(CURRENT).catch((error: unknown) =>
  load(OLD).catch((oldError: unknown) => {
    // Packages that are there but cannot load say more than those that are missing.
    throw errorCode(oldError) === 'ERR_MODULE_NOT_FOUND' ? error : oldError;
  }),
);
