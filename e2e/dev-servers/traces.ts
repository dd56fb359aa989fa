import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { action, openCheckpoint } from '../probe/helpers.ts'

/** Opens a checkpoint and taps Start. From then on, the phone sends its trace as it is recorded. */
export async function takePart(tapline, page) {
  const attempt = await openCheckpoint(tapline)
  await action(page, 'start').tap()
  return attempt
}

/** Every described call so far, with `place` as `name file:line`. */
export function callsIn(tapline) {
  const files = readdirSync(tapline.home, { recursive: true })
  return tapline
    .events(({ kind }) => kind === 'trace')
    .flatMap(({ data, body, worker = data.worker }) => {
      const path = files.find((file) => file.endsWith(body))
      const { sites, calls } = JSON.parse(readFileSync(join(tapline.home, path), 'utf8'))
      return calls.map((call) => {
        const { name, loc } = sites[call.site]
        return { ...call, worker, place: `${name} ${loc.file.replace(/.*\.runs\/[^/]+\//, '')}:${loc.line}` }
      })
    })
}

export const placesIn = (tapline) => [...new Set(callsIn(tapline).map(({ place }) => place))]
