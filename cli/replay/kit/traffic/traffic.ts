import type { Request, Route } from '@playwright/test'
import type { Asked, Call, Traffic, TrafficScript } from '../../../../probes/core/replay/traffic.ts'
import type { Tab } from '../base/tab.ts'
import { type Choice, createChooser } from './choice.ts'
import { createSwitchboard } from './connections.ts'
import { giveLive } from './live.ts'
import { createMatcher, isSafe, nameOf, withCallId } from './match.ts'
import { createOrder } from './order.ts'
import { allowPreflight, arrivalOf, NOTE_HEADER, redirect, respond } from './replies.ts'

/** The distinct requests that had no recorded answer, named like `POST /api/orders`. The lists grow during the run. */
export interface Unanswered {
  /** These had no side effects, and were sent to the dev server. */
  passedOn: string[]
  /** These were blocked, as they would have changed something or gone to another server. */
  unsent: string[]
}

const CHANNEL_PATH = '/__tapline/replay/channel'
/** Paths that a dev server's own client uses. */
const TOOL_PATH =
  /^\/(?:__tapline\/|@vite\/|__vite|__webpack_hmr|sockjs-node|__nextjs_|_next\/(?:static\/|(?:webpack-)?hmr))|\.hot-update\.json/
const CALL_TYPES = ['fetch', 'xhr', 'eventsource', 'ping']
/** How much later than on the phone an app may give up on a request. */
const ABANDON_MS = 1000
const MAX_LISTED = 100

function scriptFor(tab: Tab, { toolSockets }: Traffic, workerCode?: string): string {
  const given: TrafficScript = { channelPath: CHANNEL_PATH, noteHeader: NOTE_HEADER, toolSockets, workerCode }
  return tab.pageScript('traffic', given)
}

/** Code to run in each worker, before any other. Without it, a worker's sockets reach the real server. */
export function trafficPrelude(tab: Tab, traffic: Traffic): string {
  return traffic.isLive ? '' : scriptFor(tab, traffic)
}

/** The request's body. A multipart form is converted to JSON, which is how the phone recorded it. */
function bodyOf(request: Request): string | undefined {
  const body = request.postData() ?? undefined
  if (!body || !request.headers()['content-type']?.startsWith('multipart/form-data')) return body
  const fields = body.matchAll(/; name="([^"]*)"\r\n\r\n(.*?)\r\n--/gs)
  return JSON.stringify(Object.fromEntries([...fields].map(([, name, value]) => [name, value])))
}

/** Answers the page's requests from the recording. The scripts that this adds must run before the probe's. */
export async function serveTraffic(tab: Tab, traffic: Traffic): Promise<Unanswered> {
  const { context, origin, pace } = tab
  const unanswered: Unanswered = { passedOn: [], unsent: [] }
  const matcher = createMatcher(traffic, origin)
  const chooser = createChooser(traffic.exchanges, matcher, pace)
  const inTurn = createOrder(traffic, pace, chooser)
  const onUnsent = (asked: Asked): void => list('unsent', asked)
  const switchboard = createSwitchboard({ traffic, pace, matcher, onUnsent })
  const mayPassOn = (asked: Asked): boolean => asked.server === '' && isSafe(asked)

  function list(sort: keyof Unanswered, asked: Asked): void {
    const names = unanswered[sort]
    if (!names.includes(nameOf(asked)) && names.length < MAX_LISTED) names.push(nameOf(asked))
  }

  function passOnOrHold(route: Route, asked: Asked): Promise<void> {
    list(mayPassOn(asked) ? 'passedOn' : 'unsent', asked)
    if (mayPassOn(asked)) return route.fallback()
    // A 204 keeps the current page, whereas a failed navigation would show the browser's error page.
    return route.request().isNavigationRequest() ? route.fulfill({ status: 204 }) : route.abort()
  }

  async function give(route: Route, asked: Asked, { exchange: { reply }, likeness }: Choice): Promise<void> {
    const request = route.request()
    if (reply.is === 'redirect') {
      const url = new URL(reply.path, origin)
      if (url.origin !== origin) return passOnOrHold(route, asked)
      return redirect(route, url, context.browser()?.browserType().name())
    }
    const isFetch = request.resourceType() === 'fetch'
    if (reply.is === 'failed' || (reply.is === 'broken' && !isFetch)) return route.abort()
    // Recorded text is untrusted, so it is never served as a page.
    if (!('status' in reply) || request.isNavigationRequest()) return passOnOrHold(route, asked)
    const finalUrl = reply.finalUrl?.replace(traffic.phoneOrigin, origin)
    if (reply.is === 'whole')
      await respond(route, reply, withCallId(matcher.withLiveValues(reply.body), likeness), { finalUrl })
    else if (!isFetch || (reply.is !== 'broken' && mayPassOn(asked))) return passOnOrHold(route, asked)
    else {
      if (reply.is === 'cut') onUnsent(asked)
      await respond(route, reply, { text: '' }, { finalUrl, body: reply.is })
    }
    await arrivalOf(request)
  }

  /** Keeps the recorded timing, or a race would vanish just because the request gained a parameter. */
  function answerUnrecorded(route: Route, asked: Asked): Promise<void> {
    const similar = mayPassOn(asked) ? chooser.chooseForTiming(asked) : undefined
    if (!similar) return passOnOrHold(route, asked)
    list('passedOn', asked)
    return giveLive(route, similar, inTurn)
  }

  function answerLive(route: Route, asked: Asked): Promise<void> {
    const request = route.request()
    // Playwright cannot forward the bytes of an uploaded file.
    const isUpload = request.headers()['content-type']?.startsWith('multipart/')
    const isCall = ['fetch', 'xhr'].includes(request.resourceType()) && !isUpload
    const choice = isCall ? (chooser.choose(asked) ?? chooser.chooseForTiming(asked)) : undefined
    return choice ? giveLive(route, choice, inTurn) : route.fallback()
  }

  async function answer(route: Route, asked: Asked): Promise<void> {
    const choice = chooser.choose(asked)
    if (!choice) return answerUnrecorded(route, asked)
    const { reply, at, endAt } = choice.exchange
    if (reply.is === 'hung') return
    if (reply.is === 'live' && mayPassOn(asked)) return giveLive(route, choice, inTurn)
    if (reply.is !== 'abandoned') return inTurn(choice, () => give(route, asked, choice))
    await pace.wait(endAt - at + ABANDON_MS)
    if (!route.request().failure()) await answer(route, asked)
  }

  async function answerScript(route: Route, { path, body }: Asked): Promise<void> {
    const call: Call = JSON.parse(body ?? decodeURIComponent(path.slice(`${CHANNEL_PATH}?`.length)))
    if (call.do === 'beacon') {
      const asked = { method: 'POST', ...matcher.addressOf(call.url) }
      if (!chooser.choose(asked)) onUnsent(asked)
    }
    const events = call.do === 'beacon' ? [] : await switchboard.answer(call)
    return route.fulfill({ contentType: 'text/event-stream', body: `data: ${JSON.stringify(events)}\n\n` })
  }

  async function serve(route: Route): Promise<void> {
    const request = route.request()
    const asked = { method: request.method(), ...matcher.addressOf(request.url()), body: bodyOf(request) }
    const headers = request.headers()
    if (traffic.isLive) return answerLive(route, asked)
    if (asked.path.startsWith(CHANNEL_PATH)) return answerScript(route, asked)
    if (headers['access-control-request-method']) return allowPreflight(route)
    const isTools =
      asked.server === '' && (TOOL_PATH.test(asked.path) || headers.accept === 'text/x-vite-ping')
    const isFile = asked.method === 'GET' && !CALL_TYPES.includes(request.resourceType())
    return isTools || isFile ? route.fallback() : answer(route, asked)
  }

  // Chromium treats a fulfilled document as a public site, which needs permission to reach local addresses.
  await context.grantPermissions(['local-network-access']).catch(() => {})
  if (!traffic.isLive) await context.addInitScript(scriptFor(tab, traffic, trafficPrelude(tab, traffic)))
  // A request may still be under way as the browser closes.
  await context.route(
    ({ protocol }) => protocol.startsWith('http'),
    (route) => serve(route).catch(() => route.abort().catch(() => {})),
  )
  return unanswered
}
