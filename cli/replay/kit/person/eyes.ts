/** How a `Person` finds things in the page, and tells whether the app is busy. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Request } from '@playwright/test'
import type { Hands, Sighting } from '../../../../probes/core/replay/hands.ts'
import type { Target } from '../../../../probes/core/replay/steps.ts'
import type { Tab } from '../base/tab.ts'

export interface Eyes {
  /** Calls a `Hands` function in the page. Returns undefined during a navigation. */
  inPage<Name extends keyof Hands>(
    name: Name,
    ...args: Parameters<Hands[Name]>
  ): Promise<ReturnType<Hands[Name]> | undefined>
  /** Waits for the element, or rejects with the reason. */
  find(target: Target): Promise<void>
  /** Whether `check` came true in time. */
  until(check: () => Promise<boolean | undefined>, mostMs: number): Promise<boolean>
  /** Whether the page is still loading, or in the middle of an animation. */
  isBusy(): Promise<boolean>
  isLoading(): Promise<boolean>
  settle(): Promise<void>
}

const POLL_MS = 25
/** How long to wait for an exact match before using an element that is only a likely match. */
const EXACT_MATCH_WAIT_MS = 700
/** An element that never stops moving is touched anyway after this long. */
const MOVING_MS = 500
const QUIET_MS = 300
/** The longest wait for a page that keeps changing by itself, as with a clock, and so never becomes quiet. */
const RESTLESS_MS = 1200
const SETTLE_MS = 8000
const BLOCKED_MS = 200

export function describe({ role, name, testId, selector }: Target): string {
  if (name) return `${role ?? ''} ${JSON.stringify(name)}`.trim()
  return selector ?? testId ?? role ?? 'an element'
}

function describeNearest({ role, name, row }: Sighting, target: Target): string {
  const nearest = describe({ role, name, selector: role })
  if (row === undefined || row === target.row || name !== (target.name ?? '')) return nearest
  const place = row ? ` in ${JSON.stringify(row)}` : ''
  return `${nearest}${place}, but the phone’s was in ${JSON.stringify(target.row)}`
}

export async function openEyes(tab: Tab, patienceMs: number, unending: string[]): Promise<Eyes> {
  const { page, context } = tab
  const open = new Set<Request>()
  await context.addInitScript(tab.pageScript('hands', null))
  page.on('request', (request) => {
    const isEndless = /^(?:eventsource|media|ping)$/.test(request.resourceType())
    if (!isEndless && !unending.includes(new URL(request.url()).pathname)) open.add(request)
  })
  page.on('requestfinished', (request) => open.delete(request))
  page.on('requestfailed', (request) => open.delete(request))
  // A response never finishes if the app does not read it, or if its page has closed.
  page.on('response', (response) => isForData(response.request()) && open.delete(response.request()))
  page.on('request', (request) => {
    if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return
    for (const other of open) if (other !== request) open.delete(other)
  })

  const inPage: Eyes['inPage'] = async (name, ...args) => {
    // Pass JSON text both ways, since the page may lack built-ins that Playwright needs to pass objects.
    const call = `window[Symbol.for('tapline.hands')]?.${name}(...JSON.parse(${JSON.stringify(JSON.stringify(args))}).map((one) => one ?? undefined))`
    try {
      const reply = await page.evaluate<string | undefined>(`JSON.stringify(${call})`)
      return reply === undefined ? undefined : JSON.parse(reply)
    } catch (error) {
      if (page.isClosed() || !/context|navigat|detached/i.test(String(error))) throw error
      return undefined
    }
  }

  const until: Eyes['until'] = async (check, mostMs) => {
    let waited = 0
    // Count polls instead of reading the clock, so that time in which the page was blocked does not count.
    for (; !(await check()); waited += POLL_MS + 10) {
      if (waited >= mostMs) return false
      await sleep(POLL_MS)
    }
    return true
  }

  async function find(target: Target): Promise<void> {
    let last: Sighting | undefined
    let seenAt: number | undefined
    const isFound = await until(async () => {
      const before = last
      last = await inPage('find', target)
      if (!last || last.trust === 'doubtful') {
        seenAt = undefined
        return false
      }
      seenAt ??= performance.now()
      const seenFor = performance.now() - seenAt
      if (last.trust === 'likely') return seenFor > EXACT_MATCH_WAIT_MS && open.size === 0
      const { isAnimating, isLoading } = (await inPage('activity')) ?? {}
      // The script that handles the tap may not have run yet.
      if (isLoading && seenFor < patienceMs / 2) return false
      return !isAnimating || last.place === before?.place || seenFor > MOVING_MS
    }, patienceMs)
    if (isFound || (last && last.trust !== 'doubtful')) return
    if (last?.hasRival) throw new Error('several elements fit equally well.')
    const nearest = last ? ` The nearest is ${describeNearest(last, target)}.` : ''
    throw new Error(`no such element came within ${patienceMs / 1000} s.${nearest}`)
  }

  async function settle(): Promise<void> {
    const startedAt = performance.now()
    let workedAt = startedAt
    let changedAt = startedAt
    let changes = (await inPage('activity'))?.changes
    for (let now = startedAt; now - startedAt < SETTLE_MS; ) {
      await sleep(POLL_MS)
      const activity = await inPage('activity')
      const wasBlocked = performance.now() - now > BLOCKED_MS
      now = performance.now()
      if (wasBlocked || open.size > 0 || !activity || activity.isLoading) workedAt = now
      if (activity?.changes !== changes || activity?.isAnimating) changedAt = now
      changes = activity?.changes
      if (now - Math.max(workedAt, changedAt) >= QUIET_MS || now - workedAt >= RESTLESS_MS) return
    }
  }

  async function isLoading(): Promise<boolean> {
    const activity = await inPage('activity')
    return !activity || activity.isLoading || [...open].some((one) => !isForData(one))
  }

  async function isBusy(): Promise<boolean> {
    return (await isLoading()) || !!(await inPage('activity'))?.isAnimating
  }

  return { inPage, find, until, isBusy, isLoading, settle }
}

function isForData(request: Request): boolean {
  return /^(?:fetch|xhr)$/.test(request.resourceType())
}
