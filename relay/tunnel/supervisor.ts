import { TaplineError } from '../errors.ts'
import { type Cloudflared, findCloudflared } from './binary.ts'
import { HTTP2_ONLY, QUIC_THEN_HTTP2, startConnector } from './connector.ts'
import type { TunnelContext } from './context.ts'
import { explainExit } from './failures.ts'
import { runQuickTunnel } from './quick-tunnel.ts'
import type { TunnelStatus } from './status.ts'
import { sleep, stopwatch } from './wait.ts'

/** Keeps a Quick Tunnel up. A failure of the first start is final, but a tunnel that once worked is restarted. */
export async function superviseQuickTunnel(path: string | undefined, context: TunnelContext): Promise<never> {
  const { env, timings, signal } = context
  const binary = await findCloudflared({ path, env, timeoutMs: timings.versionMs, signal })
  let hadAddress = false
  let restarts = 0

  function report(status: TunnelStatus): void {
    hadAddress = true
    context.report(status)
  }

  for (;;) {
    const lifetime = stopwatch()
    const failure = await runUntilFailure(binary, QUIC_THEN_HTTP2, { ...context, report })
    if (!hadAddress) throw failure
    if (lifetime() >= timings.stableMs) restarts = 0

    const backOffMs = timings.restartDelaysMs[restarts]
    if (backOffMs === undefined) {
      throw new TaplineError(
        failure.code,
        `Gave up after ${restarts} restarts. ${failure.message}`,
        failure.hint,
      )
    }
    restarts++
    const delayMs = Math.max(backOffMs, failure.code === 'tunnel_rate_limited' ? timings.rateLimitMs : 0)
    const reason = `Getting a new address after a pause of ${Math.ceil(delayMs / 1000)} s. ${failure.message}`
    context.report({ state: 'starting', reason })
    await sleep(delayMs, signal)
  }
}

/** Runs cloudflared, and returns the reason that its tunnel ended, once the process has exited. */
async function runUntilFailure(
  binary: Cloudflared,
  transport: string[],
  context: TunnelContext,
): Promise<TaplineError> {
  const connector = await startConnector(binary.path, transport, context)
  try {
    const signal = AbortSignal.any([context.signal, connector.exited])
    return await runQuickTunnel(connector, { ...context, signal })
  } catch (error) {
    context.signal.throwIfAborted()
    if (error instanceof TaplineError) return error
    if (!connector.exited.aborted) throw error
  } finally {
    await connector.stop()
  }
  // `--max-edge-addr-retries` is a hidden flag, so any release may drop it.
  const canDoWithout =
    transport === QUIC_THEN_HTTP2 && connector.facts.rejectedFlag === 'max-edge-addr-retries'
  return canDoWithout ? runUntilFailure(binary, HTTP2_ONLY, context) : explainExit(connector, binary.version)
}
