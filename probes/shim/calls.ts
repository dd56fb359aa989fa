import { isOfType, takeFetchArguments, takeText } from '../core/arguments.ts'
import { intercept } from '../core/patch.ts'
import { withPairingCookie } from './credentials.ts'
import { parse, type Router } from './router.ts'

/** Sends the page's calls to the addresses that `route` gives. */
export function redirectCalls(route: Router): void {
  function routed(args: unknown[], position = 0): unknown[] {
    const given = takeText(args, position)
    const address = position < args.length && given !== undefined && route(given)
    if (address) args[position] = address
    return args
  }

  intercept(XMLHttpRequest.prototype, 'open', {
    apply: (open, xhr, args) => Reflect.apply(open, xhr, routed(args, 1)),
  })
  intercept(Navigator.prototype, 'sendBeacon', {
    apply: (send, self, args) => Reflect.apply(send, self, routed(args)),
  })
  for (const name of ['WebSocket', 'EventSource']) {
    intercept(window, name, {
      construct: (Native, args, Subclass) => Reflect.construct(Native, routed(args), Subclass),
    })
  }
  intercept(window, 'fetch', {
    apply(send, self, args) {
      const given: Request | undefined = isOfType(args[0], 'Request') ? args[0] : undefined
      if (!takeFetchArguments(args, !!given)) return Reflect.apply(send, self, args)
      const [input, init] = args
      const url = given ? given.url : input
      const losesCookie = (init?.credentials || given?.credentials) === 'omit'
      const address = route(url) || (losesCookie && parse(url)?.origin === location.origin && String(url))
      if (!address) return Reflect.apply(send, self, args)
      return copyOptions(input, init).then((options) =>
        Reflect.apply(send, self, [address, withPairingCookie(address, options)]),
      )
    },
  })
}

/** A Request's URL cannot be changed, so its fields are copied into options for a new call. */
function copyOptions(input: unknown, init: RequestInit | undefined): Promise<RequestInit> {
  return new Promise((resolve, reject) => {
    if (!isOfType(input, 'Request')) return resolve(Object.assign({}, init))
    const request = new Request(input as Request, init)
    const { method, headers, cache, redirect, integrity, keepalive, signal, credentials } = request
    const options = { method, headers, cache, redirect, integrity, keepalive, signal, credentials }
    if (/^(?:GET|HEAD)$/.test(method)) resolve(options)
    else request.arrayBuffer().then((body) => resolve({ ...options, body }), reject)
  })
}
