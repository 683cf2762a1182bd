// Delivers each alert at least once, to stdout and to `--exec`. It is saved before either, and crossed off after each.
import { messageOf } from '../../../transforms/json-fields.js';
import { DAY_MS } from '../../../transforms/rules/time.js';
import { plural } from '../../render/figures.js';
import type { Alert } from '../../reports/alerts/alerts.js';
import { ReportedAlerts, type Undelivered } from '../../reports/alerts/reported.js';
import type { AlertCommand } from './exec.js';
import { warn } from '../output/streams.js';
import type { StateFile } from '../state-file.js';

/** The wait before a failed command is run again doubles from the first to the longest. */
const RETRY_MS = { first: 2000, longest: 600_000 };
const GIVE_UP_MS = 7 * DAY_MS;

export interface OutboxOptions {
  state: StateFile | undefined;
  exec: AlertCommand | undefined;
  /** Otherwise a failed command is left to the next run. */
  retries: boolean;
  mask: (alert: Alert) => Alert;
}

export class AlertOutbox {
  readonly #options: OutboxOptions;
  readonly #reported: ReportedAlerts;
  /** Those whose command this process has queued. */
  readonly #queued = new WeakSet<Undelivered>();
  #isClosing = false;

  constructor(options: OutboxOptions) {
    const { state, mask } = (this.#options = options);
    try {
      this.#reported = new ReportedAlerts(state?.checkpoint);
    } catch (error) {
      throw state?.unusable(messageOf(error)) ?? error;
    }
    // The run that found them may not have masked them.
    for (const one of this.#reported.undelivered()) one.alert = mask(one.alert);
  }

  /** Prints those that are new, with any that an earlier run left unprinted, and queues their commands. */
  async deliver(found: Alert[], print: (alerts: Alert[]) => Promise<void>): Promise<void> {
    const { exec, mask } = this.#options;
    this.#reported.add(found, exec !== undefined, mask);
    this.#save();
    const undelivered = this.#reported.undelivered();
    const unprinted = new Set(undelivered.filter(({ needsPrinting }) => needsPrinting));
    await print([...unprinted].map(({ alert }) => alert));
    for (const one of unprinted) one.needsPrinting = false;
    if (unprinted.size > 0) this.#save();

    const due = undelivered.filter((one) => one.needsCommand && !this.#queued.has(one));
    for (const one of due) if (unprinted.has(one)) this.#run(one, false);
    for (const one of due) if (!unprinted.has(one)) this.#run(one, true);
  }

  /** Waits for the commands, though not for long after the signal. Returns whether all have succeeded. */
  async close(stop: AbortSignal): Promise<boolean> {
    const { exec, state } = this.#options;
    this.#isClosing = true;
    await exec?.finish(stop);
    const left = this.#reported.undelivered().filter(({ needsCommand }) => needsCommand);
    if (left.length === 0) return true;
    const fate = state ? 'The next run with --exec tries again.' : 'With --state, the next run would try again.';
    warn(`--exec has not succeeded for ${plural(left.length, 'alert')}. ${fate}`);
    return false;
  }

  #run(one: Undelivered, isRetry: boolean, waitMs = RETRY_MS.first): void {
    const { alert, foundAt } = one;
    const onEnd = (failure: string | undefined): void => {
      if (failure === undefined) return this.#crossOff(one);
      const subject = `the ${alert.code} alert${alert.sessionId === undefined ? '' : ` of ${alert.sessionId}`}`;
      const warning = `The --exec command ${failure} for ${subject}.`;
      if (isRetry && Date.now() - foundAt > GIVE_UP_MS) {
        warn(`${warning} It is a week old, and is given up:\n${JSON.stringify(alert)}`);
        return this.#crossOff(one);
      }
      if (!this.#options.retries || this.#isClosing) return warn(warning);
      warn(`${warning} Trying again in ${waitMs / 1000} s.`);
      setTimeout(() => this.#isClosing || this.#run(one, true, Math.min(RETRY_MS.longest, waitMs * 2)), waitMs).unref();
    };
    this.#queued.add(one);
    this.#options.exec?.run({ alert, isRetry, onEnd });
  }

  #crossOff(one: Undelivered): void {
    one.needsCommand = false;
    try {
      this.#save();
    } catch (error) {
      // The worst that follows is that the command runs again.
      warn(messageOf(error));
    }
  }

  #save(): void {
    this.#options.state?.save(() => this.#reported.checkpoint());
  }
}
