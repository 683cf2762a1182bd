export { idShortener, shortenId, type ShortId } from '../store/sessions/short-id.js';
