import type { Probe } from '../core/probe.ts'
import { currentUrl } from './pages.ts'
import type { Host, Untyped } from './vendors.ts'

/** Records errors and the app's comings and goings, and keeps delivery in step with them. */
export function observeApp(probe: Probe, host: Host, onReturn: () => void): void {
  const on = (method: string, listener: (...args: Untyped[]) => void): void =>
    host[method] && host[method](probe.guard(listener))
  let isHidden = false

  // The stack comes within the text, beside it, or in an object with it.
  on('onError', (error, stack) => {
    const text = String((error && error.message) || error)
    const [message] = text.replace(/^\w+(Program|Script)Error\n/, '').split('\n')
    probe.record('error', 'uncaught', { message }, { stack: stack || (error && error.stack) || text })
  })
  on('onUnhandledRejection', (event) => probe.recordError('unhandledrejection', event.reason))
  on('onNetworkStatusChange', ({ isConnected, networkType }) => {
    probe.record('lifecycle', isConnected ? 'online' : 'offline', { type: networkType })
    probe.link.reconnect()
  })
  // From here there are five seconds to send, and the app may be ended without another word.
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

/** Carries out what the relay asks. Opening a page afresh is as near to a reload as a mini program comes. */
export function obeyCommands(probe: Probe, host: Host): void {
  const obeyed = new Set<string>()
  const go = (path?: string): void => host.reLaunch({ url: path || currentUrl() })
  probe.onView(({ card, commands = [] }, isNewCard) => {
    if (card && isNewCard && card.go !== undefined && (card.go || currentUrl() !== '/')) go(card.go)
    for (const { id, name } of commands) {
      if (obeyed.has(id)) continue
      obeyed.add(id)
      probe.emit('card', name, name === 'reload' ? { id } : { id, error: 'not in a mini program' })
      if (name === 'reload') go()
    }
  })
}
