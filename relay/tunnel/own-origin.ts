import { checkAddress } from './check.ts'
import type { TunnelContext } from './context.ts'
import { parseOrigin } from './origin.ts'
import { sleep } from './wait.ts'

/** Keeps checking the developer's own tunnel. Tapline cannot restart that tunnel, so its state is never `failed`. */
export async function watchOwnOrigin(address: string, context: TunnelContext): Promise<never> {
  const { port, timings, signal, report } = context
  const origin = parseOrigin(address)
  const hint = `Check that your tunnel is running and forwards to http://127.0.0.1:${port}.`
  let reason = `${new URL(origin).host} has not answered yet.`
  let starting = true

  function warn(): void {
    starting = false
    report({ state: 'unverified', origin, reason, hint })
  }

  // Warn on a timer, so that a check that hangs does not delay reporting the address.
  const patience = setTimeout(warn, timings.verifyOwnMs)
  try {
    for (;;) {
      const miss = await checkAddress(origin, context)
      if (miss) {
        reason = miss.reason
        if (!starting) warn()
        await sleep(starting ? timings.verifyPollMs : timings.pollMs, signal)
      } else {
        starting = false
        clearTimeout(patience)
        report({ state: 'ready', origin })
        await sleep(timings.checkMs, signal)
      }
    }
  } finally {
    clearTimeout(patience)
  }
}
