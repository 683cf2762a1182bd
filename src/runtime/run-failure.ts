/** Why a run failed. Each runtime decides it from its own codes, since wording changes and can be the server's. */
export type FailureKind = 'auth' | 'context_overflow' | 'run_failure';

export class RunFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
