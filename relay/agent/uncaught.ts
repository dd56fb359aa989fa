import { errorCode } from '../errors.ts'

export interface Uncaught {
  name: 'uncaught' | 'unhandledrejection'
  error: unknown
}

/** Observes uncaught errors and unhandled rejections, without changing how the process reports them or exits. */
export function watchUncaught(listener: (uncaught: Uncaught) => void): void {
  process.on('uncaughtExceptionMonitor', (error, origin) => {
    // This is Node's wrapper for a rejection whose reason is not an Error. The proxy below already reported the reason.
    if (errorCode(error) === 'ERR_UNHANDLED_REJECTION') return
    listener({ name: origin === 'unhandledRejection' ? 'unhandledrejection' : 'uncaught', error })
  })
  // Rejections have no monitor event, so wrap `emit`. Adding a listener would keep the process alive, and the
  // OpenAI Agents SDK and others count the listeners to decide whether to exit.
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args: unknown[]) {
      if (args[0] === 'unhandledRejection') listener({ name: 'unhandledrejection', error: args[1] })
      return Reflect.apply(emit, self, args)
    },
  })
}
