import { setTimeout as sleep } from 'node:timers/promises'
import { findCloudflared } from '../../../relay/tunnel/binary.ts'
import { installCloudflared } from '../../../relay/tunnel/install.ts'
import { TIMINGS } from '../../../relay/tunnel/settings.ts'

/** A slow download may outlast a tool call, so the next call waits for the same download. */
let download: Promise<string> | undefined

function findInstalled() {
  return findCloudflared({ env: process.env, timeoutMs: TIMINGS.versionMs }).catch(() => undefined)
}

export async function wouldDownload(): Promise<boolean> {
  return !download && !(await findInstalled())
}

async function install(): Promise<string> {
  const { path, version } =
    (await findInstalled()) ?? (await installCloudflared({ env: process.env, onProgress() {} }))
  return `cloudflared ${version} is at ${path}. Next: start`
}

export async function fetchCloudflared(waitSeconds: number): Promise<string> {
  download ??= install()
  const result = await Promise.race([download, sleep(waitSeconds * 1000, undefined, { ref: false })]).catch(
    (error) => {
      download = undefined
      throw error
    },
  )
  if (!result) return 'cloudflared is still being downloaded. Call this again.'
  download = undefined
  return result
}
