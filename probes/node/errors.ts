import type { ProbeModule } from '../core/kernel.ts'

/** Records the error that crashes the process. */
export const errorsModule: ProbeModule = {
  records: ['error'],
  start({ guard, recordError }) {
    // Unlike a handler, a monitor leaves the process to crash as it would have.
    process.on(
      'uncaughtExceptionMonitor',
      guard((error, origin) =>
        recordError(origin === 'unhandledRejection' ? 'unhandledrejection' : 'uncaught', error),
      ),
    )
  },
}
