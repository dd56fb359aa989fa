import { blankOut } from '../../relay/project/regions/code.ts'
import type { Hazard } from '../../relay/project/regions/hazard.ts'
import { withoutQuotations } from '../../relay/project/regions/quotations.ts'
import type { Region } from '../../relay/project/regions/regions.ts'

/** A remnant of a debugging session that `clean` does not remove. */
export interface Leftover {
  file: string
  line?: number
  kind:
    | Hazard['kind']
    | 'unbalanced'
    | 'other_session'
    | 'cursor'
    | 'unmarked'
    | 'report_key'
    | 'staged'
    | 'unreadable'
  message: string
}

const SECRET_ADDRESS = /\/__tapline\/(?:pair\/)?[\w-]{22}(?![\w-])/
const TRACES: [RegExp, Leftover['kind'], string][] = [
  [SECRET_ADDRESS, 'report_key', 'an address with a session’s key, which must not be committed'],
  [/["'`]\[tapline\] ?\S|\btapline\??\.log\(/, 'unmarked', 'a probe outside any markers'],
  [/["'/]tapline-probe\/|<tapline-probe\b/, 'unmarked', 'a use of the injected probe outside any markers'],
  [
    /\/ingest\/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|X-Debug-Session-Id|\.cursor[/\\]{1,2}debug/i,
    'cursor',
    'Cursor’s debug logging, outside any markers',
  ],
]
const CURSOR_LOG = /(^|\/)(\.cursor\/debug(-\w+)?|debug-[\da-f]{6})\.log$/
const ANY_SIGN = /LOG_SERVER_PROBE|agent log|tapline|\/ingest\/|X-Debug-Session-Id|\.cursor/i

export const isCursorLog = (path: string): boolean => CURSOR_LOG.test(path)
/** A quick test that saves most files from being parsed. */
export const mayHoldProbes = (text: string): boolean => ANY_SIGN.test(text)

export function hideKeys(text: string): string {
  return text.replace(new RegExp(SECRET_ADDRESS, 'g'), '/__tapline/…')
}

/** Finds signs of probes outside `regions`, which must be in order and not overlap. */
export function findTraces(file: string, text: string, regions: Region[]): Leftover[] {
  const linesOf = (content: string): string[] => blankOut(content, regions).split(/\r\n|\r|\n/)
  const live = linesOf(withoutQuotations(file, text))
  return linesOf(text).flatMap((content, index) => {
    // A key is a secret even in a document that only quotes it.
    const [, kind, message] =
      TRACES.find(([pattern]) => pattern.test(pattern === SECRET_ADDRESS ? content : (live[index] ?? ''))) ??
      []
    return kind && message ? [{ file, line: index + 1, kind, message }] : []
  })
}
