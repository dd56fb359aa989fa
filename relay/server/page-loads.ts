import type { IncomingMessage, ServerResponse } from 'node:http'
import { type Load, MAX_LOADS } from '../../probes/core/loaded-wire.ts'
import { versionIn, withoutVersion } from '../dev-server/versioned.ts'
import { readBody } from '../ingest/body.ts'
import * as is from '../model/base/schema.ts'
import type { ModuleVersions } from '../proxy/module-versions.ts'

const MAX_PAGES = 50
const REPORT_LIMIT = { bytes: 512 * 1024, variable: '' }

const isReport = is.object({
  stream: is.string,
  sentAt: is.number,
  offset: is.number,
  loads: is.array(
    is.object({
      url: is.string,
      start: is.number,
      end: is.number,
      from: is.oneOf(['network', 'cache', 'worker']),
      servedAt: is.optional(is.number),
    }),
  ),
})

/** The files that each proxied page reports having loaded. A page reports them again after the relay restarts. */
export interface PageLoads {
  receive(request: IncomingMessage, response: ServerResponse): Promise<void>
  /** The page's own document comes first. Times are on the relay's clock. */
  of(stream: string): Load[] | undefined
}

/** `onReport` is called with the loads that were not reported before. */
export function createPageLoads(
  onReport: (from: IncomingMessage, stream: string, loads: Load[]) => void,
  confirmedAt: ModuleVersions['confirmedAt'],
): PageLoads {
  const pages = new Map<string, Load[]>()

  async function receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const report: unknown = await readBody(request, REPORT_LIMIT)
      .then((body) => JSON.parse(body.toString()))
      .catch(() => undefined)
    if (!isReport(report)) return void response.writeHead(400, { Connection: 'close' }).end()

    const stream = report.stream.slice(0, 100)
    const loads = pages.get(stream) ?? []
    const known = loads.length
    const clockOffset = Date.now() - report.sentAt
    if (report.offset === loads.length) {
      for (const { url: asked, start, end, from, servedAt } of report.loads.slice(
        0,
        MAX_LOADS - loads.length,
      )) {
        const url = withoutVersion(asked).slice(0, 500)
        // A copy that was cached by version is as fresh as the dev server's last confirmation of that version.
        const confirmed = Math.min(confirmedAt(url, versionIn(asked) ?? '') ?? 0, start + clockOffset)
        const newest = Math.round(Math.max(servedAt ?? 0, confirmed)) || undefined
        loads.push({ url, start: start + clockOffset, end: end + clockOffset, from, servedAt: newest })
      }
    }
    onReport(request, stream, loads.slice(known))
    pages.delete(stream)
    if (loads.length > 0) pages.set(stream, loads)
    if (pages.size > MAX_PAGES) pages.delete(pages.keys().next().value ?? '')
    response.writeHead(200, { 'Content-Type': 'text/plain', 'Cache-Control': 'no-store' })
    response.end(String(loads.length))
  }

  return { receive, of: (stream) => pages.get(stream) }
}
