import { words } from '../../plain.ts'
import { withoutIds } from '../base/addresses.ts'
import { errorFinding, errorStep } from '../base/app-errors.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const printed = is.object({
  text: is.string,
  /** The text comes from the server that the session follows, and not from a command under `observe`. */
  server: is.optional(is.boolean),
  /** Set if `text` is a whole stack trace. Holds the trace's error message. */
  error: is.optional(is.string),
})

/** A dev server's build messages, and access-log lines for successful requests. */
const ROUTINE =
  /\[vite\] (?:\(\w+\) )?(?:hmr update|page reload)|\b[cC]ompil(?:ing|ed (?:successfully|in|\/))|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) \/\S*(?: HTTP\/[\d.]+")? [23]\d\d\b/

export const output = defineKind({
  schema: withAnyName(printed),
  isEvidence: true,
  text: ({ name, data }) => words(data.server ? 'server:' : name, data.error ?? data.text),
  rank(line) {
    if (line.data.error) return errorFinding(line, withoutIds(line.data.error))
    return line.name === 'stderr' ? 'context' : 'chatter'
  },
  isRoutine: ({ data }) => !!data.server && !data.error && ROUTINE.test(data.text),
  step: ({ data }) => (data.error ? errorStep(`server: ${data.error}`) : undefined),
  tone: ({ data }) => (data.error ? 'error' : undefined),
  panels: ({ data }) => (data.error ? [{ title: 'Output', value: data.text }] : undefined),
})
