/**
 * The simulated phone behind a fake host. Each host implements its vendor's API on top of this, and is
 * type-checked against the vendor's typings.
 */

export type Exchange =
  | { status: number; headers: Record<string, string>; text: string }
  | { failure: 'domain' | 'background' | 'network' | 'abort' | 'timeout' }

export interface SocketEvents {
  open(): void
  message(data: string): void
  close(code: number): void
}

export type Listener = (...args: never[]) => void

export interface System {
  build: 'develop' | 'release'
  language: string
  isDebugging: boolean
  isSimulator: boolean
  http(
    request: { url: string; method?: string; headers?: object; data?: unknown; limit?: number },
    done: (exchange: Exchange) => void,
  ): { abort(): void }
  socket(url: string, on: SocketEvents): { send(data: unknown): void; close(): void }
  /** Completes an API call asynchronously. A test can make the person or the service refuse an API, by its name. */
  later(api: string, done: (isRefused: boolean) => void): void
  storage: Map<string, unknown>
  /** Creates a promise in the app's own realm. */
  promise<Value>(
    start: (resolve: (value: Value) => void, reject: (reason: unknown) => void) => void,
  ): Promise<Value>
  /** Returns false when there is no room. */
  store(key: string, value: unknown): boolean
  /** Shows a dialog. `reply` is a button's index or the typed text, or undefined if the person dismisses the dialog. */
  show(
    dialog: { kind: string; text: string; choices: string[] },
    done: (reply?: number | string) => void,
  ): void
  on(event: 'show' | 'hide', listener: Listener): void
  onError(listener: (error: Error) => void): void
  onRejection(listener: (reason: never, promise: never) => void): void
  relaunch(url: string): void
  /** Returns false if there is no such page. */
  navigate(url: string): boolean
  /**
   * Records a violation unless `condition` holds, for a use that a real host would refuse.
   * Any violation fails the test.
   */
  require(condition: unknown, rule: string): void
}

/** Calls back with a partial result. Its type allows only fields that the vendor declares. */
export function reply<Result>(
  callback: ((result: Result) => void) | undefined,
  result: NoInfer<Partial<Result>>,
): void {
  callback?.(result as Result)
}

interface Callbacks<Result, Failure> {
  success?: ((result: Result) => void) | undefined
  fail?: ((failure: Failure) => void) | undefined
  complete?: ((outcome: never) => void) | undefined
}

/** Runs an asynchronous API. `work` returns its result or its failure. If no callback is given, this returns a promise. */
export function answer<Result, Failure>(
  system: System,
  api: string,
  { success, fail, complete }: Callbacks<Result, Failure>,
  work: (isRefused: boolean) => { result: NoInfer<Partial<Result>> } | { failure: NoInfer<Partial<Failure>> },
  hasPromises = true,
): Promise<Result> | undefined {
  const run = (onResult: typeof success, onFailure: typeof fail): void =>
    system.later(api, (isRefused) => {
      const outcome = work(isRefused)
      if ('result' in outcome) reply(onResult, outcome.result)
      else reply(onFailure, outcome.failure)
      complete?.(('result' in outcome ? outcome.result : outcome.failure) as never)
    })
  if (hasPromises && !success && !fail && !complete) return system.promise(run)
  run(success, fail)
  return undefined
}

export const LOGIN_CODE = '0a3Xk2000lQwertyU1Z3000abcD0Xk2z'

export function parsed(text: string): string | Record<string, unknown> {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}

export function checkButtons(system: System, ...labels: (string | undefined)[]): string[] {
  system.require(
    labels.every((label = '') => label.length <= 4),
    'a button has four characters at most',
  )
  return labels.map(String)
}
