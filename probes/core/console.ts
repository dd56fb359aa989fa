import { isError, read } from './capture.ts'
import { callSite, instrument } from './instrument.ts'
import type { Probe } from './probe.ts'
import { parseProbeLine } from './probe-line.ts'
import { parseJson } from './text.ts'
import type { Json } from './wire.ts'

const METHODS = 'log info warn error debug trace dir table assert group groupCollapsed'.split(' ')

export function observeConsole(console: object, probe: Probe): void {
  for (const method of METHODS) {
    instrument(
      console,
      method,
      (args, _console, wrapper) => {
        if (method === 'assert' && args[0]) return undefined
        const values = method === 'assert' ? args.slice(1) : args
        // A logged error is placed where it was thrown, which says more than where it was logged.
        const error = method === 'error' ? values.find(isError) : undefined
        recordCall(probe, method, values, (error && (read(error, 'stack') as string)) || callSite(wrapper))
        return undefined
      },
      probe.guard,
    )
  }
}

function recordCall(probe: Probe, level: string, values: unknown[], stack: string): void {
  const line = typeof values[0] === 'string' && parseProbeLine(values[0])
  if (line) {
    const inline = line.rest ? [parseJson(line.rest) ?? line.rest] : []
    const payload = inline.concat(values.slice(1) as never[])
    const data = payload.length > 1 ? payload : payload.length ? payload[0] : null
    probe.record('probe', line.name, data, { hypothesis: line.hypothesis, stack })
    return
  }
  const args = probe.capture(
    values.map((value, index) => {
      // In console.log('password:', value) the key is the argument before.
      const before = values[index - 1]
      const key =
        typeof value === 'string' && typeof before === 'string' && /([\w-]+)[\s:=]*$/.exec(before.slice(-64))
      return key && probe.masker.isSecretKey(key[1] as string) ? probe.masker.hide(value) : value
    }),
  ) as Json[]
  probe.emit('console', level, { args: applyFormat(args, probe.masker.text) }, { stack })
}

/** Fills in `%s`, `%d`, `%o` and the rest, from copies, so that no `toString` of the app's is run. */
export function applyFormat(args: Json[], mask: (text: string) => string): Json[] {
  const format = args[0]
  if (typeof format !== 'string' || args.length < 2 || !format.includes('%')) return args
  let next = 1
  const text = format.replace(/%([sdifoOjc%])/g, (specifier, letter: string) => {
    if (letter === '%') return '%'
    if (next >= args.length) return specifier
    const value = args[next++]
    if (letter === 'c') return ''
    const shown = typeof value === 'string' ? value : JSON.stringify(value)
    return 'dif'.includes(letter) && !shown.startsWith('[')
      ? String(letter === 'f' ? parseFloat(shown) : parseInt(shown, 10))
      : shown
  })
  // Only now can 'token=%s' be seen for what it is.
  return [mask(text) as Json].concat(args.slice(next))
}
