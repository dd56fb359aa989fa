import { parseInput } from '../../relay/control/call.ts'
import { asStored, kindOf, type Line } from '../../relay/model/line.ts'
import { allMatches, JSON_LIMIT, leftOutText, logRow, logs, queryOf } from '../../relay/operations/logs.ts'
import { followLines } from '../../relay/store/follow.ts'
import { followConversations } from '../../relay/store/follow-conversations.ts'
import { requireSession } from '../../relay/store/project.ts'
import { newestSeq } from '../../relay/store/reader.ts'
import { callerOf, type Flags } from './command.ts'
import { hasColour, jsonLine, printProgress, printStreamed } from './output.ts'

const RED = 31
const GREEN = 32
const YELLOW = 33
const BLUE = 34
const MAGENTA = 35
const CYAN = 36
const DIM = 2
const TONE_COLOURS = { error: RED, warning: YELLOW }
const KIND_COLOURS = new Map([
  ['probe', GREEN],
  ['network', BLUE],
  ['api', BLUE],
  ['touch', CYAN],
  ['input', CYAN],
  ['attempt', MAGENTA],
  ['lifecycle', DIM],
  ['run', MAGENTA],
  ['llm', GREEN],
  ['tool', BLUE],
  ['prompt', DIM],
])

function colourOf(line: Line): number | undefined {
  const tone = kindOf(line).tone?.(line)
  return tone ? TONE_COLOURS[tone] : KIND_COLOURS.get(line.kind)
}

export function printLines(lines: Line[], asJson: boolean | undefined): Promise<void> {
  const isColoured = hasColour()
  const row = (line: Line): string => {
    const colour = isColoured && colourOf(line)
    return colour ? `\x1b[${colour}m${logRow(line)}\x1b[0m\n` : `${logRow(line)}\n`
  }
  return printStreamed(lines.map(asJson ? jsonLine : row).join(''))
}

/** Prints every conversation's new lines, under its recording's id, until `signal` aborts. */
export async function printConversations(asJson: boolean | undefined, signal: AbortSignal): Promise<void> {
  let last: string | undefined
  for await (const { id, lines } of followConversations(signal)) {
    if (id !== last && !asJson) await printStreamed(`${id}:\n`)
    last = id
    if (asJson)
      await printStreamed(lines.map((line) => jsonLine({ ...asStored(line), session: id })).join(''))
    else await printLines(lines, asJson)
  }
}

/** Prints the lines that match, and with `follow`, keeps printing new matches. */
export async function printLogs(flags: Flags): Promise<void> {
  const { json, follow } = flags
  const input = parseInput(logs, { limit: json ? JSON_LIMIT : undefined, ...flags })
  const caller = callerOf(flags)
  const recording = requireSession(caller)
  const query = queryOf(recording, input)
  let lastSeq = newestSeq(recording.logFile)
  let isEmpty = true
  const print = (lines: Line[]): Promise<void> => {
    lastSeq = Math.max(lastSeq, lines.at(-1)?.seq ?? 0)
    isEmpty &&= lines.length === 0
    return printLines(lines, json)
  }

  if (input.limit === 0 || (follow && input.since))
    for (const lines of allMatches(recording, query)) await print(lines)
  else {
    const { events, more } = await logs.run(input, caller)
    await print(events)
    const note = !follow && leftOutText(events, more)
    if (note && json) printProgress(note)
    else if (note) await printStreamed(`${note}\n`)
  }
  if (!follow) return isEmpty && !json ? printStreamed('No events match.\n') : undefined

  for await (const lines of followLines(
    recording.logFile,
    Math.max(lastSeq, query.afterSeq),
    new AbortController().signal,
  )) {
    await print(lines.filter((line) => query.matches(line) && query.mayMatch(JSON.stringify(line))))
  }
}
