import type { Attempt } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import { deepStatusOf, isDeep } from '../model/deep.ts'
import { isErrorLine, type Line } from '../model/line.ts'
import { isPageLoad, type ReplaySource } from '../model/replay/base/source.ts'
import { momentOfAnswer } from '../model/screen.ts'
import type { State } from '../model/state.ts'
import { withoutSuperseded } from '../model/timeline.ts'
import { readBodyOf, readDeepLines } from './deep.ts'
import { readLines, readLinesBackwards } from './reader.ts'
import type { Recording } from './recordings.ts'

/** An event that happened before the answer may reach the log this long after the answer. */
const ARRIVES_WITHIN_MS = 60_000

/** Returns undefined if no web page took part in the attempt. */
export function readReplaySource(
  recording: Recording,
  state: State,
  attempt: Attempt,
): ReplaySource | undefined {
  const { at: endedAt, device = '' } = momentOfAnswer(attempt)
  const phone = attempt.phone ?? state.devices[device]
  const load = phone?.info.platform === 'h5' ? firstLoad(recording, state, attempt, device) : undefined
  if (!phone || !load || !isPageLoad(load)) return undefined

  const deepLines = readDeepLines(recording, state, attempt).filter((line) => line.device === device)
  const ordinary: Line[] = []
  for (const line of readLines(recording.logFile, load.seq - 1)) {
    if (Date.parse(line.ts) > endedAt + ARRIVES_WITHIN_MS && line.seq > (attempt.closedSeq ?? 0)) break
    const isChatter = line.kind === 'console' && !isErrorLine(line)
    if (line.device === device && line.at <= endedAt && !isDeep(line) && !isChatter) ordinary.push(line)
  }
  const pages = new Set([
    load.stream,
    ...ordinary.filter(({ name }) => name === 'load').map(({ stream }) => stream),
  ])
  const isOfThesePages = ({ stream, at }: Line): boolean => (stream ? pages.has(stream) : at >= load.at)
  return {
    attempt,
    phone,
    lines: [...withoutSuperseded(ordinary), ...deepLines]
      .filter(isOfThesePages)
      .sort((a, b) => a.at - b.at || a.seq - b.seq),
    bodyOf: (line) => readBodyOf(recording, line),
    startedAt: load.at,
    endedAt,
    origin: /^\w+:\/\/[^/?#]*/.exec(load.data.url ?? '')?.[0] ?? '',
    devServer: state.target,
    deep: deepStatusOf(attempt, state),
  }
}

/** Finds the load of the page on which the person began. That load may be long before the attempt. */
function firstLoad({ logFile }: Recording, state: State, attempt: Attempt, device: string): Line | undefined {
  const began = attempt.lookback?.since ?? attempt.beganAt ?? attempt.answer?.at ?? Infinity
  const tookPart = new Set(attempt.tally.streams)
  let first: Line | undefined
  for (const line of readLinesBackwards(logFile, attempt.closedSeq ?? state.seq)) {
    if (line.device !== device || !isPageLoad(line)) continue
    if (tookPart.size > 0 && !tookPart.has(streamKey(device, line.stream ?? ''))) continue
    first = line
    if (line.at <= began) break
  }
  return first
}
