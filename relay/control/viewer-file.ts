import { get } from 'node:http'
import { join } from 'node:path'
import { readJson } from '../store/files.ts'
import { writableHome } from '../store/home.ts'
import { INSTANCE_HEADER } from './outcome.ts'

/** Says where the standalone viewer listens. The viewer exits when this file is deleted or names another instance. */
export interface ViewerFile {
  port: number
  token: string
  instance: string
  pid: number
}

const REPLY_WAIT_MS = 3000

export function viewerFile(): string {
  return join(writableHome(), 'viewer.json')
}

/** Another program may hold the port by now, so the reply must carry the viewer's instance id. */
export function runningViewerUrl(): Promise<string | undefined> {
  const saved = readJson<ViewerFile>(viewerFile())
  if (!saved?.port) return Promise.resolve(undefined)
  const url = `http://127.0.0.1:${saved.port}/?token=${saved.token}`
  return new Promise((resolve) => {
    const request = get(url, { agent: false, timeout: REPLY_WAIT_MS }, (response) => {
      resolve(response.headers[INSTANCE_HEADER] === saved.instance ? url : undefined)
      response.destroy()
    })
    request.on('timeout', () => request.destroy()).on('error', () => resolve(undefined))
  })
}
