import { takeText } from '../core/arguments.ts'
import { callSite } from '../core/call-site.ts'
import { isError, read } from '../core/capture.ts'
import { type ProbeLine, parseProbeLine } from '../core/probe-line.ts'
import { parseJson } from '../core/text.ts'
import type { Json } from '../core/wire.ts'
import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { expectAnnouncements, forgetAnnouncement, logSite } from './log-sites.ts'

const METHODS = 'log info warn error debug trace dir dirxml table assert group groupCollapsed'.split(' ')

/** This module uses no web global, so a mini program can run it too. */
export function consoleModule(console: object): RecordingModule {
  return {
    records: ['console'],
    start(kernel) {
      for (const method of METHODS) {
        kernel.patch(console, method, ({ args, wrapper }) => {
          if (method === 'assert' && args[0]) return
          const values = method === 'assert' ? args.slice(1) : args
          // Locate a logged error where it was thrown, which is more useful than where it was logged.
          const error = method === 'error' ? values.find(isError) : undefined
          recordCall(
            kernel,
            method,
            values,
            (error && (read(error, 'stack') as string)) || logSite(wrapper, kernel.clock.now()),
          )
        })
      }
      observeTimersAndCounters(kernel, console)
      expectAnnouncements(console, METHODS)
    },
  }
}

/** The console does not expose its timers and counters, so we keep our own to reproduce the lines that it prints. */
function observeTimersAndCounters(kernel: RecordingKernel, console: object): void {
  const starts = new Map<string, number>()
  const counts = new Map<string, number>()

  function observe(method: string, lineFor: (label: string) => string | undefined): void {
    kernel.patch(console, method, ({ args, wrapper }) => {
      const label = args[0] === undefined ? 'default' : takeText(args, 0)
      const line = label === undefined ? undefined : lineFor(label)
      if (line) recordCall(kernel, method, [line, ...args.slice(1)], callSite(wrapper))
    })
  }

  function elapsed(label: string): string {
    const start = starts.get(label)
    return start === undefined
      ? `Timer '${label}' was not seen to start`
      : `${label}: ${kernel.clock.now() - start} ms`
  }

  observe('time', (label) => void starts.set(label, starts.get(label) ?? kernel.clock.now()))
  observe('timeLog', elapsed)
  observe('timeEnd', (label) => {
    const line = elapsed(label)
    starts.delete(label)
    return line
  })
  observe('count', (label) => {
    const count = (counts.get(label) || 0) + 1
    counts.set(label, count)
    return `${label}: ${count}`
  })
  observe('countReset', (label) => void counts.delete(label))
}

function recordCall(kernel: RecordingKernel, level: string, values: unknown[], stack: string): void {
  const line = typeof values[0] === 'string' && parseProbeLine(values[0])
  if (line) {
    kernel.record('probe', line.name, probeData(line, values.slice(1)), {
      hypothesis: line.hypothesis,
      stack,
    })
  } else {
    const masked = values.map((value, index) => maskIfLabelled(kernel, values[index - 1], value))
    const args = kernel.capture(masked) as Json[]
    kernel.emit('console', level, { args: applyFormat(args, kernel.masker.text) }, { stack })
  }
  forgetAnnouncement()
}

/** Returns a probe's data: the text after its name on the logged line, and any further arguments. */
function probeData({ rest }: ProbeLine, further: unknown[]): unknown {
  const values = rest ? [parseJson(rest) ?? rest, ...further] : further
  if (values.length === 0) return null
  return values.length === 1 ? values[0] : values
}

/** Masks a value whose previous argument is a secret key, as in `console.log('password:', value)`. */
export function maskIfLabelled({ masker }: RecordingKernel, before: unknown, value: unknown): unknown {
  if (typeof value !== 'string' || typeof before !== 'string') return value
  const key = /([\w-]+)[\s:=]*$/.exec(before.slice(-64))?.[1]
  return key && masker.isSecretKey(key) ? masker.hide(value) : value
}

/** Substitutes `%s`, `%d`, `%o` and the like. It uses captured copies, so that it never calls the app's `toString`. */
function applyFormat(args: Json[], mask: (text: string) => string): Json[] {
  const format = args[0]
  if (typeof format !== 'string' || args.length < 2 || !format.includes('%')) return args
  let next = 1
  const text = format.replace(/%([sdifoOjc%])/g, (specifier, letter: string) => {
    if (letter === '%') return '%'
    if (next >= args.length) return specifier
    const value = args[next++]
    if (letter === 'c') return ''
    const shown = typeof value === 'string' ? value : JSON.stringify(value)
    const isNumber = 'dif'.includes(letter) && !shown.startsWith('[')
    if (!isNumber) return shown
    return String(letter === 'f' ? parseFloat(shown) : parseInt(shown, 10))
  })
  // Mask again, since 'token=%s' is recognisable as a secret only after substitution.
  return [mask(text) as Json].concat(args.slice(next))
}
