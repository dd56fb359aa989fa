import { type DeviceInfo, HEARTBEAT_MS } from '../../probes/core/wire.ts'
import { duration } from '../plain.ts'
import type { Attempt } from './attempt.ts'
import { streamKey } from './base/envelope.ts'
import type { Device, State, Stream } from './state.ts'
import { evidenceOf } from './tally.ts'

/** What a running relay knows of a page beyond its lines. */
export interface Presence {
  device: string
  stream: string
  heardAt: number
  /** The page's socket or long poll ended, and the page has not been heard from since. */
  hungUp: boolean
  /** When the page's socket last answered a ping while the page's own heartbeat was overdue. */
  blockedAt?: number
  /** The highest event number that the page has announced, whether or not it has sent that event. */
  last: number
  /** The latest view revision that the page acknowledged with all of its events stored. */
  flushedRev: number
}

export interface DeviceStatus {
  id: string
  name: string
  os: string
  browser: string
  platform: string
  state: 'connected' | 'background' | 'offline'
  /** Set while the device is connected but its page is blocked: how long the page has been silent. */
  blockedMs?: number | undefined
  lastSeenAt: string
  paused: boolean
  url?: string
  /** The screen, the safe area and the rest, as the probe gave them. */
  info: DeviceInfo
}

const SILENCE_MS = HEARTBEAT_MS * 1.5
/** A blocked page's socket is pinged every second. */
const PONG_HOLDS_MS = 5000
/** A device that was last heard this shortly before a checkpoint may have taken part while offline. */
const RECENT_MS = 30_000

interface Page extends Stream {
  heardAt: number
  isConnected: boolean
  presence?: Presence | undefined
}

/** How long a page has been silent, if its socket shows that the phone is still there. */
export function blockedFor({ blockedAt = 0, heardAt, hungUp }: Presence, now: number): number | undefined {
  return !hungUp && blockedAt > heardAt && now - blockedAt < PONG_HOLDS_MS ? now - heardAt : undefined
}

/** Describes a blocked page. From outside, a long-running script and an open dialog look the same. */
export function blockedText(ms: number): string {
  return `connected, but its page is blocked (silent for ${duration(ms)}: a script that is still running, or an open dialog)`
}

export function stateText({ state, blockedMs }: Pick<DeviceStatus, 'state' | 'blockedMs'>): string {
  return blockedMs === undefined ? state : blockedText(blockedMs)
}

export function isConnected(presence: Presence, state: State, now: number): boolean {
  const { away } = state.streams[streamKey(presence.device, presence.stream)] ?? {}
  const isThere = now - presence.heardAt < SILENCE_MS || blockedFor(presence, now) !== undefined
  return !presence.hungUp && isThere && away !== 'gone'
}

/** Each device's pages, most recently heard from first. */
function pagesByDevice(state: State, present: Presence[], now: number): Map<string, Page[]> {
  const byKey = new Map(present.map((presence) => [streamKey(presence.device, presence.stream), presence]))
  const devices = new Map<string, Page[]>(Object.keys(state.devices).map((id) => [id, []]))
  for (const key of new Set([...Object.keys(state.streams), ...byKey.keys()])) {
    const presence = byKey.get(key)
    const stream = state.streams[key] ?? { device: presence?.device, n: 0, lastAt: 0, freshAt: 0 }
    devices.get(stream.device ?? '')?.push({
      ...stream,
      presence,
      heardAt: Math.max(stream.lastAt, presence?.heardAt ?? 0),
      isConnected: !!presence && isConnected(presence, state, now),
    })
  }
  for (const pages of devices.values()) pages.sort((a, b) => b.heardAt - a.heardAt)
  return devices
}

function stateOf(pages: Page[]): DeviceStatus['state'] {
  if (pages.some((page) => page.isConnected && !page.away)) return 'connected'
  return pages[0]?.away === 'hidden' ? 'background' : 'offline'
}

/** Lists the devices, most recently heard from first. */
export function listDevices(state: State, present: Presence[], now: number): DeviceStatus[] {
  const pages = pagesByDevice(state, present, now)
  return Object.values(state.devices)
    .map(({ id, name, os, browser, info, paused = false, url }): DeviceStatus => {
      const own = pages.get(id) ?? []
      const front = own.find((page) => page.isConnected && !page.away)?.presence
      const lastSeenAt = new Date(own[0]?.heardAt ?? 0).toISOString()
      return {
        id,
        name,
        os,
        browser,
        platform: info.platform,
        state: stateOf(own),
        blockedMs: front && blockedFor(front, now),
        lastSeenAt,
        paused,
        url,
        info,
      }
    })
    .sort((a, b) => b.lastSeenAt.localeCompare(a.lastSeenAt))
}

/** Whether a device may still hold events of an answered attempt. `rev` is the view revision that asked for a flush. */
export function mayHaveUnsentEvents(
  attempt: Attempt,
  state: State,
  present: Presence[],
  rev: number,
  now: number,
): boolean {
  const { device: answerer, marks = {} } = attempt.answer ?? {}
  const stored = (stream: string): number => state.streams[streamKey(answerer, stream)]?.n ?? 0
  if (Object.entries(marks).some(([stream, last]) => stored(stream) < last)) return true

  const devices = pagesByDevice(state, present, now)
  // A page that left may have reopened offline, so only the phone can confirm that a probe never fired.
  const hasConfirmed = ({ isConnected, presence }: Page): boolean =>
    isConnected && !!presence && presence.flushedRev >= rev
  const allPages = [...devices.values()].flat()
  if (
    !answerer &&
    allPages.length > 0 &&
    !allPages.some(hasConfirmed) &&
    evidenceOf(attempt).missing.length > 0
  )
    return true

  const lastHeardAt = Math.max(0, ...[...devices.values()].map((pages) => pages[0]?.heardAt ?? 0))
  const isRecent = (page: Page): boolean =>
    page.heardAt >= Math.min(lastHeardAt, attempt.openedAt - RECENT_MS)
  return [...devices].some(([device, pages]) => {
    const [latest] = pages
    const hasVanished = device !== answerer && !pages.some((page) => page.isConnected)
    // A page that said that it was leaving had sent everything before that.
    if (hasVanished && latest && !latest.away && isRecent(latest)) return true
    return pages.some((page) => {
      const { presence } = page
      if (!presence || !isRecent(page) || (device === answerer && Object.hasOwn(marks, presence.stream)))
        return false
      return page.isConnected && !page.away ? presence.flushedRev < rev : presence.last > page.n
    })
  })
}

/**
 * Whether the person left recording paused, on this device or on one that looks identical. A phone joins as a new
 * device at a new address, or after its storage is cleared. Pausing an identical phone by mistake costs only a tap.
 */
export function wasLeftPaused(state: State, id: string): boolean {
  const looksOf = (device?: Device): string => {
    const { platform, userAgent, model, pixelRatio } = device?.info ?? { platform: '' }
    return JSON.stringify([platform, userAgent ?? model, pixelRatio])
  }
  const looks = looksOf(state.devices[id])
  const [latest] = Object.values(state.devices)
    .filter((device) => device.pauseSeq && looksOf(device) === looks)
    .sort((a, b) => (b.pauseSeq ?? 0) - (a.pauseSeq ?? 0))
  return !!latest?.paused
}

/** Whether a device that could have taken part has recording paused. */
export function isAnyPaused(attempt: Attempt, devices: DeviceStatus[]): boolean {
  return devices.some(
    ({ id, paused, state }) => paused && (state === 'connected' || id === attempt.answer?.device),
  )
}
