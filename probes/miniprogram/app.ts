import type { ProbeModule } from '../core/kernel.ts'
import type { Probe } from '../core/probe.ts'
import type { Host, Untyped } from './vendors.ts'

/** Records errors, and when the app is hidden, shown or offline. It suspends or resumes delivery to match. */
export function appModule(probe: Probe, host: Host, onReturn: () => void): ProbeModule {
  return { records: ['error', 'lifecycle'], start: () => observeApp(probe, host, onReturn) }
}

function observeApp(probe: Probe, host: Host, onReturn: () => void): void {
  const on = (method: string, listener: (...args: Untyped[]) => void): void =>
    host[method]?.(probe.guard(listener))
  let isHidden = false

  // Depending on the host, the stack is part of the text, a second argument, or a field of an error object.
  on('onError', (error, stack) => {
    const text = String(error?.message || error)
    const [message] = text.replace(/^\w+(Program|Script)Error\n/, '').split('\n')
    probe.record('error', 'uncaught', { message }, { stack: stack || error?.stack || text })
  })
  on('onUnhandledRejection', (event) => probe.recordError('unhandledrejection', event.reason))
  on('onNetworkStatusChange', ({ isConnected, networkType }) => {
    probe.record('lifecycle', isConnected ? 'online' : 'offline', { type: networkType })
    probe.link.reconnect()
  })
  // A hidden app has five seconds to send, and may then be killed without warning.
  on('onAppHide', () => {
    isHidden = true
    probe.record('lifecycle', 'hidden')
    probe.suspend(false)
  })
  on('onAppShow', () => {
    if (!isHidden) return
    isHidden = false
    probe.record('lifecycle', 'visible')
    probe.resume()
    onReturn()
  })
}
