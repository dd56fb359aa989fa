/** A failure that the caller can act on: what went wrong, and what to do about it. */
export class TaplineError extends Error {
  constructor(
    /** Stable, in snake_case, for programs. */
    readonly code: string,
    message: string,
    /** The remedy, as a sentence. */
    readonly hint: string,
  ) {
    super(message)
  }

  toJSON(): Problem {
    return { code: this.code, message: this.message, hint: this.hint }
  }
}

/** The caller's input was invalid. The command exits with 2. */
export class UsageError extends TaplineError {}

/** A request that a listener rejects, with the HTTP status of the response. */
export class Refusal extends TaplineError {
  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 415 | 507,
    { code, message, hint }: Problem,
  ) {
    super(code, message, hint)
  }
}

export interface Problem {
  code: string
  message: string
  hint: string
}

/** The `ENOENT`-style code of a system error. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Anything that was thrown, in the form that callers are shown. */
export function problemOf(error: unknown): Problem {
  if (error instanceof TaplineError) return error.toJSON()
  const hint = errorCode(error)
    ? 'Run `tapline doctor` to check this computer.'
    : 'This is a fault in Tapline. Run again with TAPLINE_DEBUG=1 for the stack, and report it.'
  return { code: 'internal', message: errorMessage(error), hint }
}
