import type { Probe } from '../core/probe.ts'
import { trackRequests } from '../core/requests.ts'
import { type Host, outcomeOf, type Untyped } from './vendors.ts'

const METHODS: Record<string, string> = { request: 'GET', uploadFile: 'POST', downloadFile: 'GET' }

/** The app's options are copied and never changed, its callbacks get the host's own results, and it gets the host's task. */
export function observeRequests(probe: Probe, host: Host, returnsPromises: boolean): void {
  const begin = trackRequests(probe)

  const watch = probe.guard((name: string, options: Untyped) => {
    const request = begin(name, {
      method: String(options.method || METHODS[name]).toUpperCase(),
      url: options.url,
      requestHeaders: options.header || options.headers,
      requestBody: options.data || options.formData,
    })
    const finish = probe.guard((result: unknown) => {
      const { status, headers, body, error } = outcomeOf(result)
      request.finish({ status, error, responseHeaders: headers, responseBody: body })
    })
    // A callback of ours could take away the promise that such a call gets.
    if (returnsPromises && !options.success && !options.fail && !options.complete) return { options, finish }
    const copy = Object.assign(Object.create(Object.getPrototypeOf(options)), options)
    for (const key of ['success', 'fail']) {
      copy[key] = function (this: unknown, ...results: unknown[]) {
        finish(results[0])
        return typeof options[key] === 'function' ? options[key].apply(this, results) : undefined
      }
    }
    return { options: copy, finish }
  })

  for (const name of Object.keys(METHODS)) {
    const original = host[name]
    if (!original) continue
    function value(this: unknown, ...args: Untyped[]): unknown {
      const watched = args[0] && watch(name, args[0])
      if (!watched) return original.apply(this, args)
      const task = original.call(this, watched.options, ...args.slice(1))
      if (watched.options === args[0] && task && task.then) task.then(watched.finish, watched.finish)
      return task
    }
    // The hosts define these with a getter only. An app with plugins may refuse even this, which is then recorded.
    probe.guard(() =>
      Object.defineProperty(host, name, { value, configurable: true, enumerable: true, writable: true }),
    )()
    if (host[name] !== value) probe.record('lifecycle', 'unobserved', { api: name })
  }
}
