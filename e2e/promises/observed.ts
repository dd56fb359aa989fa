// The part of the surface that shows only when the product runs.
import { once } from 'node:events'
import WebSocket from 'ws'
import { postConversation } from './case.ts'
import { routerRoutes } from './declared.ts'

/** Fields whose keys are not part of the surface, since a sender chooses them or they are names. */
const OPAQUE = ['data', 'info', 'counts', 'kinds', 'events', 'style']
const BODIES = { '/runs': '{"name":"refund","maxLlmCalls":0}', '/runs/:id': '{"type":"llm"}' }
/** These are served without the router. */
const DIRECT_ROUTES = ['POST /log', 'POST /ingest/:id', 'GET /modules/look.js']

/** Lists each field's path. A recording's lines are skipped, since their format is tested separately. */
function fieldPaths(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldPaths(item, `${path}[]`))
  if (typeof value !== 'object' || value === null || (path && value.seq && value.ts)) return []
  return Object.entries(value).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...(OPAQUE.includes(key) ? [] : fieldPaths(inner, `${path}.${key}`)),
  ])
}

/** Runs commands, and adds their exit codes and fields to `surface`. */
export function observeCommands(tapline, surface) {
  return async (...args) => {
    const words = ['sessions', 'device', 'inject', 'logpoint'].includes(args[0]) ? 2 : 1
    const name = args.slice(0, words).join(' ')
    const { code, stdout, stderr } = await tapline.run(...args.toSpliced(words, 0, '--json'))
    if (!stdout) throw new Error(`tapline ${args.join(' ')} printed nothing: ${stderr}`)
    const output = JSON.parse(stdout.split('\n')[0])
    const outcome = code > 0 && (output.error?.code ?? output.verdict ?? output.state)
    surface.push(`exit ${name} ${code}${outcome ? ` ${outcome}` : ''}`)
    surface.push(...fieldPaths(output).map((path) => `json ${name} ${path}`))
    return output
  }
}

/** Requests every route from both listeners. The last request stops the relay. */
export async function observeRoutes({ localUrl, reportUrl, pairUrl, feedUrl }) {
  const lines = []
  const run = await (await fetch(`${localUrl}/runs`, { method: 'POST', body: BODIES['/runs'] })).json()
  async function ask(place, base, route) {
    const [method, path = ''] = route.split(' ')
    const body = method === 'POST' ? (BODIES[path] ?? '{"title":"Refund"}') : undefined
    const headers = { accept: 'application/json', connection: 'close' }
    const response = await fetch(base + path.replace('runs/:id', `runs/${run.id}`).replace(':id', 'refund'), {
      method,
      body,
      headers,
    })
    const text = await response.text()
    if (response.status === 404) return
    const name = `route ${method} <${place}>${path}`
    const hasJson = response.ok && response.headers.get('content-type')?.includes('json')
    lines.push(name, ...(hasJson ? fieldPaths(JSON.parse(text)) : []).map((field) => `${name} ${field}`))
  }

  const feed = new WebSocket(`${feedUrl}&since=0`)
  const [frame] = await once(feed, 'message')
  feed.terminate()
  lines.push(...fieldPaths(JSON.parse(frame)).map((field) => `route WebSocket <feedUrl> ${field}`))
  await postConversation(localUrl, 'refund')
  await ask('pairUrl', pairUrl, 'GET')
  const rank = (route) => (route === 'POST /shutdown' ? 2 : Number(route.startsWith('DELETE')))
  for (const route of [...new Set([...DIRECT_ROUTES, ...routerRoutes()])].sort((a, b) => rank(a) - rank(b))) {
    await ask('reportUrl', reportUrl, route)
    await ask('localUrl', localUrl, route)
  }
  return lines
}
