import { instrument } from '../core/instrument.ts'
import type { Probe } from '../core/probe.ts'
import { doNothing } from '../core/text.ts'
import { attempt } from './platform.ts'
import type { Host, Untyped } from './vendors.ts'

const GESTURES = /^(tap|long(press|tap)|touch(start|end|cancel)|submit)$/i

export function currentPage(): ReturnType<typeof getCurrentPages>[number] | undefined {
  return attempt(() => getCurrentPages().slice(-1)[0])
}

export function currentUrl(): string {
  const { route, __route__, options } = currentPage() || {}
  const query = Object.keys(options || {})
    .filter((key) => !key.startsWith('$taro'))
    .map((key) => `${key}=${options?.[key]}`)
    .join('&')
  return `/${route || __route__ || ''}${query && `?${query}`}`
}

/**
 * Records routes and taps. No host tells of a tap, so the methods of pages and components are watched for one.
 * Returns a function that records the route if it has changed.
 */
export function observePages(probe: Probe, host: Host, onActivity: () => void): () => void {
  let page: object | undefined
  let lastGesture = ''

  const checkRoute = probe.guard(() => {
    const top = currentPage()
    if (!top || top === page) return
    probe.record('navigation', page ? 'route' : 'load', { url: currentUrl() })
    page = top
    onActivity()
  })

  function onCall(handler: string, event: Untyped): undefined {
    checkRoute()
    if (!event || !event.currentTarget || !GESTURES.test(event.type)) return
    const { type, timeStamp, currentTarget, target = currentTarget, detail } = event
    const { id, dataset } = currentTarget
    // One tap reaches each handler on its way up, and a handler may pass it on.
    if (lastGesture === type + timeStamp || /^tapline-/.test(target.id)) return
    lastGesture = type + timeStamp
    const { x, y, pageX = x, pageY = y } = detail || {}
    probe.record('touch', type, {
      selector: id ? `#${id}` : `${handler}()`,
      handler,
      dataset: dataset || {},
      x: pageX ?? null,
      y: pageY ?? null,
    })
    onActivity()
  }

  function watched(methods: Untyped, defaults?: object): object {
    const copy = Object.assign(Object.create(Object.getPrototypeOf(methods)), defaults, methods)
    for (const name of Object.keys(copy)) instrument(copy, name, (args) => onCall(name, args[0]), probe.guard)
    return copy
  }

  const wrap =
    (register: typeof Page, copy: (options: Untyped) => object): typeof Page =>
    (options) =>
      register((options && probe.guard(copy)(options)) || options)

  if (host.onAppRoute) host.onAppRoute(checkRoute)
  // A page that has no `onShow` is given one, which tells of the route where the host does not.
  Page = wrap(Page, (options) => watched(options, 'onShow' in options ? {} : { onShow: doNothing }))
  Component = wrap(Component, (options) =>
    options.methods ? Object.assign({}, options, { methods: watched(options.methods) }) : options,
  )
  return checkRoute
}
