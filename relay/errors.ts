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

/** The caller asked wrongly. The command exits 2. */
export class UsageError extends TaplineError {}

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
