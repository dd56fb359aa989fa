import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { observed } from '../core/patch.ts'
import { isOwnCard, startMethodTrace } from './method-trace.ts'
import { orUndefined } from './platform.ts'
import { type Watch, watchRegistrations } from './registrations.ts'
import { createTaps } from './taps.ts'
import { createTaroReader } from './taro.ts'
import { createVueWatcher } from './uni-app.ts'
import type { Host } from './vendors.ts'

/** On a host with no route event, the route is polled, so that a page that runs no code of its own is still noticed. */
const ROUTE_POLL_MS = 300

export function currentPage(): ReturnType<typeof getCurrentPages>[number] | undefined {
  return orUndefined(() => getCurrentPages().slice(-1)[0])
}

export function currentUrl(): string {
  const { route, __route__, options } = currentPage() || {}
  const query = Object.keys(options || {})
    .filter((key) => !key.startsWith('$taro'))
    .map((key) => `${key}=${options?.[key]}`)
    .join('&')
  return `/${route || __route__ || ''}${query && `?${query}`}`
}

/** Returns a function that records the route if it has changed. */
export function trackRoute(kernel: Kernel, onChange: () => void): () => void {
  let page: object | undefined
  return kernel.guard(() => {
    const top = currentPage()
    if (!top || top === page) return
    kernel.record('navigation', page ? 'route' : 'load', { url: currentUrl() })
    page = top
    onChange()
  })
}

/** Records routes, taps and calls. No host reports taps, so they are detected in the methods of pages and components. */
export function pagesModule(host: Host, checkRoute: () => void, onTap: () => void): ProbeModule {
  return {
    records: ['navigation', 'touch', 'trace'],
    start(kernel) {
      watchMethods(kernel, host, checkRoute, onTap)
      function pollRoute(): void {
        checkRoute()
        kernel.clock.after(ROUTE_POLL_MS, pollRoute)
      }
      if (host.onAppRoute) host.onAppRoute(checkRoute)
      else pollRoute()
      kernel.onFlush(checkRoute)
    },
  }
}

function watchMethods(kernel: Kernel, host: Host, checkRoute: () => void, onTap: () => void): void {
  const route = (): string => currentUrl().split('?')[0] as string
  const taps = createTaps(kernel, route, () => {
    trace.beginAnew()
    onTap()
  })
  const trace = startMethodTrace(kernel, taps.mayBeSecret)
  const readTaro = createTaroReader(kernel, trace)

  const watchOwn = (stack: string): Watch => {
    const traced = trace.register({ stack })
    return (method, name) =>
      observed(
        method,
        (call) => {
          const [event] = call.args
          checkRoute()
          if (event?.currentTarget) taps.hear({ event, handler: name, dataset: event.currentTarget.dataset })
          else taps.noteArgument(event)
          return isOwnCard(call.receiver) ? undefined : traced(name, method, call)
        },
        kernel.guard,
      )
  }
  const vue = createVueWatcher(kernel, trace, taps.hear)

  /** A framework's own methods are watched for taps and routes, but are not traced. */
  const watchRuntime: Watch = (method, name) =>
    observed(
      method,
      ({ args: [event], receiver }) => {
        checkRoute()
        if (event?.currentTarget) taps.hear(readTaro(event, name))
        return () => vue(receiver)
      },
      kernel.guard,
    )
  watchRegistrations(kernel, host, watchOwn, watchRuntime)
}
