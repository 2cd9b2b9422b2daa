export type ErrorCode =
  'UNAUTHENTICATED' | 'FORBIDDEN' | 'NOT_FOUND' | 'BAD_USER_INPUT' | 'CONFLICT' | 'LIMIT_EXCEEDED' | 'UNAVAILABLE';

/** A refusal whose message is written for users: it names the cause and the fix, and is shown with no stack trace. */
export class ReweaveError extends Error {
  override readonly name: string = 'ReweaveError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function refuseInput(message: string): never {
  throw new ReweaveError('BAD_USER_INPUT', message);
}
