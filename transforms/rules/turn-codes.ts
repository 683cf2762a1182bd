/** `unfinished`: no final reply came, because the turn is still running or the next prompt cut it short. */
export const TURN_OUTCOMES = ['done', 'error', 'aborted', 'unfinished'] as const;

export const ALERT_CODES = ['loop', 'failing', 'context', 'cache', 'budget', 'limit'] as const;

export type AlertCode = (typeof ALERT_CODES)[number];
