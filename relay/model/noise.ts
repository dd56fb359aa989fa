/** Lines that a summary leaves out because of other lines. `isRoutine` covers those that can be judged alone. */
import type { Attempt } from './attempt.ts'
import { lastingPath } from './base/addresses.ts'
import { loggedText } from './base/app-errors.ts'
import { pageOf } from './base/envelope.ts'
import { fieldsOf } from './base/json.ts'
import { kindOf, type Line } from './line.ts'

/** How browsers and request libraries describe an aborted request. */
const CUT_OFF =
  /Failed to fetch|Load failed|Network ?Error|AbortError|aborted|access control checks|Could not load/i
const WEBPACK_FRAME = /^\{"?type"?:"(?:liveReload|overlay|hash|still-ok|invalid)"/

export function noiseIn(attempt: Attempt, timeline: Line[]): number[] {
  return [
    ...cutOffByOwnReload(attempt, timeline),
    ...toldByProxyToo(timeline),
    ...onWebpacksSocket(timeline),
  ].map(({ seq }) => seq)
}

function cutOffByOwnReload({ reload, url, returnTo, openedAt }: Attempt, timeline: Line[]): Line[] {
  const reloadedAt = new Map<string, number>()
  if (reload || url !== undefined || returnTo !== undefined) {
    const isUse = ({ kind, name }: Line): boolean =>
      kind === 'touch' || (kind === 'navigation' && name === 'load')
    const used = new Set(timeline.filter(isUse).map(pageOf))
    for (const line of timeline)
      if (line.name === 'pagehide' && !used.has(pageOf(line))) reloadedAt.set(pageOf(line), openedAt)
  }
  for (const line of timeline)
    if (line.kind === 'look' && line.name === 'reload' && !line.data.error)
      reloadedAt.set(pageOf(line), line.at)
  return timeline.filter(
    (line) => line.at + (line.ms ?? 0) >= (reloadedAt.get(pageOf(line)) ?? Infinity) && isCutOff(line),
  )
}

function isCutOff(line: Line): boolean {
  if (line.kind !== 'network')
    return (line.kind === 'error' || line.kind === 'console') && CUT_OFF.test(kindOf(line).text(line))
  const { error, unfinished, event } = line.data
  return !!error || !!unfinished || event === 'close' || event === 'error'
}

/** Resource errors that the proxy also recorded. The page knows only that a file failed, but the proxy's line says why. */
function toldByProxyToo(timeline: Line[]): Line[] {
  const failed = new Set(
    timeline.flatMap((line) =>
      line.kind === 'network' && line.name === 'resource' && !line.data.slow
        ? lastingPath(line.data.url)
        : [],
    ),
  )
  return timeline.filter(
    (line) =>
      line.kind === 'error' &&
      line.name === 'resource' &&
      failed.has(lastingPath(String(fieldsOf(line.data).url))),
  )
}

/** A dev server's socket is recognised by its messages, because the app itself may also use `/ws`. */
function onWebpacksSocket(timeline: Line[]): Line[] {
  const onSocket = timeline.filter((line) => line.kind === 'network').filter(({ data }) => data.event)
  const frames = onSocket.filter(
    ({ data }) => data.body !== undefined && WEBPACK_FRAME.test(loggedText(data.body)),
  )
  const urls = new Set(frames.map(({ data }) => data.url))
  return onSocket.filter(({ data }) => urls.has(data.url))
}
