import { clip, words } from '../../plain.ts'
import { withoutIds } from '../base/addresses.ts'
import { errorFinding, errorStep, loggedText } from '../base/app-errors.ts'
import { fieldsOf } from '../base/json.ts'
import { type BodyIn, defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const MAX_ARGUMENTS = 20
const STEP_BYTES = 220
const HOT_UPDATE = /^\[(vite\] (css )?hot updated|Fast Refresh\] done|HMR\] Updated modules)/
/** What dev-server clients and frameworks log on every load or build. */
const TOOL_CHATTER =
  /^\[(?:vite|HMR|WDS|webpack-dev-server|Fast Refresh|astro|nuxt)\] |^Download the (?:React|Vue) Dev[tT]ools|^You are running a development build of Vue|^Angular is running in dev/

// A probe sends the start of the JSON as text when the whole is too large.
const schema = withAnyName(is.either(is.object({ args: is.array(is.anyJson) }), is.string))
type ConsoleLine = BodyIn<typeof schema>

export function isErrorLevel(name: string): boolean {
  return name === 'error' || name === 'assert'
}

function argumentsOf({ data }: ConsoleLine): unknown[] {
  return typeof data === 'string' ? [data] : data.args
}

/** Whether the dev server's client logged that it has hot-updated the page. */
export function isHotUpdate(line: ConsoleLine): boolean {
  const [first] = argumentsOf(line)
  return typeof first === 'string' && HOT_UPDATE.test(first)
}

/** A hot update during an attempt is worth showing, and so are a build's warnings and errors. */
function isToolChatter(line: ConsoleLine): boolean {
  const [first] = argumentsOf(line)
  const isMild = !isErrorLevel(line.name) && line.name !== 'warn'
  return isMild && typeof first === 'string' && TOOL_CHATTER.test(first) && !isHotUpdate(line)
}

function text(line: ConsoleLine): string {
  return words(line.name, ...argumentsOf(line).slice(0, MAX_ARGUMENTS).map(loggedText))
}

export const consoleKind = defineKind({
  schema,
  isEvidence: true,
  text,
  isRoutine: isToolChatter,
  rank(line) {
    if (!isErrorLevel(line.name)) return line.name === 'warn' ? 'context' : 'chatter'
    const [first] = argumentsOf(line)
    return errorFinding(line, fieldsOf(first).message ?? first ?? line.data)
  },
  step(line) {
    if (isToolChatter(line)) return undefined
    if (isErrorLevel(line.name)) return errorStep(text(line))
    return { what: line.name === 'warn' ? withoutIds(clip(text(line), STEP_BYTES)) : line.name }
  },
  tone({ name }) {
    if (isErrorLevel(name)) return 'error'
    return name === 'warn' ? 'warning' : undefined
  },
})
