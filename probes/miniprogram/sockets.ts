import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { type AnyFunction, type Call, observed, type ResultObserver } from '../core/patch.ts'
import { socketUrl } from '../core/socket-url.ts'
import { followCall, tryPatch } from './host-calls.ts'
import type { Host, Untyped } from './vendors.ts'

type Note = (event: string, details?: object) => void

const EVENTS = ['Open', 'Message', 'Error', 'Close']
/** The calls that this module records. */
export const SOCKET_CALLS = /^(connectSocket|sendSocketMessage)$/

/** Alipay's tasks wrap each message in a further `data` field. */
function detailsOf(event: string, given: Untyped): object {
  const { data, code, reason, errMsg, errorMessage } = given || {}
  if (event === 'Message')
    return { body: data && typeof data === 'object' && 'data' in data ? data.data : data }
  if (event === 'Error') return { error: errMsg || errorMessage }
  return event === 'Close' ? { code, reason } : {}
}

/**
 * Records socket events by wrapping the app's own listeners. Adding a listener could displace the app's,
 * since some hosts keep only one. `infix` is `Socket` for the host's single socket, and empty for a task.
 */
function watchListeners(kernel: Kernel, owner: Host, infix: string, note: Note): void {
  for (const event of EVENTS) {
    const wrappers = new WeakMap<AnyFunction, AnyFunction>()
    /** The app's listeners, newest first. Only the newest records an event, so that each event is recorded once. */
    let listeners: unknown[] = []
    function wrap(listener: AnyFunction): AnyFunction {
      const hear = ({ args }: Call): void => {
        if (listeners[0] === listener) note(event.toLowerCase(), detailsOf(event, args[0]))
      }
      return observed(listener, hear, kernel.guard)
    }
    tryPatch(kernel, owner, `on${infix}${event}`, (call) => {
      const [listener, ...rest] = call.args
      if (typeof listener !== 'function') return
      if (!wrappers.has(listener)) wrappers.set(listener, wrap(listener))
      listeners.unshift(listener)
      call.args = [wrappers.get(listener), ...rest]
    })
    tryPatch(kernel, owner, `off${infix}${event}`, (call) => {
      const [listener] = call.args
      listeners = listeners.filter((other) => listener && other !== listener)
      if (wrappers.has(listener)) call.args = [wrappers.get(listener)]
    })
  }
}

/** Records the app's WebSockets, in the same format as a web page's. */
export function socketsModule(host: Host): ProbeModule {
  function start(kernel: Kernel): void {
    let noteLatest: Note | undefined
    const watchSending = (owner: Host, name: string, note: Note): boolean =>
      tryPatch(kernel, owner, name, (call) => {
        note('send', { body: call.args[0]?.data })
        return watchForFailure(call, note)
      })
    const watchForFailure = (call: Call, note: Note): ResultObserver | undefined =>
      followCall(kernel, call, false, (ending, outcome) => {
        if (ending === 'fail') note('error', detailsOf('Error', outcome))
      })

    tryPatch(kernel, host, 'connectSocket', (call) => {
      const given = String(call.args[0]?.url)
      const openedAt = kernel.clock.now()
      const note: Note = (event, details) =>
        kernel.record('network', 'websocket', { event, url: socketUrl(kernel, given, openedAt), ...details })
      noteLatest = note
      note('connect')
      const onResult = watchForFailure(call, note)
      return (task) => {
        if (!task?.send) return onResult?.(task)
        watchListeners(kernel, task, '', note)
        watchSending(task, 'send', note)
        return undefined
      }
    })
    const noteSingle: Note = (event, details) => noteLatest?.(event, details)
    watchListeners(kernel, host, 'Socket', noteSingle)
    watchSending(host, 'sendSocketMessage', noteSingle)
  }
  return { records: ['network'], start }
}
