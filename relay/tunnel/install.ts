import { createHash, randomUUID } from 'node:crypto'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, posix } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { parseJson } from '../../probes/core/text.ts'
import { errorCode, errorMessage } from '../errors.ts'
import { moveInPlace } from '../store/files.ts'
import { cachedPath } from './binary.ts'
import { openDownload } from './open-download.ts'
import { assetName, findAsset, installFailure, LATEST_RELEASE } from './release.ts'

const SILENCE_MS = 30_000
const MAX_BYTES = 256 * 1024 * 1024
const TAR_BLOCK = 512

export interface InstallOptions {
  /** `TAPLINE_CLOUDFLARED_RELEASE` names a mirror of GitHub's description of the release. */
  env: NodeJS.ProcessEnv
  onProgress(progress: { version: string; received: number; total: number }): void
  platform?: string
  arch?: string
  /** How long the server may send nothing. */
  silenceMs?: number
}

/** Installs Cloudflare's latest release in the last place that `findCloudflared` searches. A failure leaves no files. */
export async function installCloudflared(
  options: InstallOptions,
): Promise<{ path: string; version: string }> {
  const { env, platform = process.platform, arch = process.arch, silenceMs = SILENCE_MS } = options
  const name = assetName(platform, arch)
  const description = await download(env.TAPLINE_CLOUDFLARED_RELEASE || LATEST_RELEASE, env, silenceMs)
  const { url, version, bytes, sha256 } = findAsset(parseJson(description.toString()), name)
  const file = await download(url, env, silenceMs, (received) =>
    options.onProgress({ version, received, total: bytes }),
  )
  if (file.length < bytes) {
    throw installFailure('cloudflared_download_failed', `${name} ended at ${file.length} of ${bytes} bytes.`)
  }

  const program = name.endsWith('.tgz') ? unpack(file) : file
  // For macOS, some releases give the checksum of the archive and others that of the program in it.
  if (!program || ![file, program].some((data) => checksum(data) === sha256)) {
    throw installFailure('cloudflared_corrupt', `${name} does not match the checksum of release ${version}.`)
  }
  const path = cachedPath(env)
  await save(path, program)
  return { path, version }
}

async function download(
  url: string,
  env: NodeJS.ProcessEnv,
  silenceMs: number,
  onData?: (received: number) => void,
): Promise<Buffer> {
  const silence = new AbortController()
  const timer = setTimeout(() => silence.abort(new Error('the server went silent')), silenceMs)
  try {
    const response = await openDownload(url, { env, signal: silence.signal })
    const chunks: Uint8Array[] = []
    let received = 0
    for await (const chunk of response) {
      timer.refresh()
      chunks.push(chunk)
      received += chunk.length
      if (received > MAX_BYTES) throw new Error('it is far too large')
      onData?.(received)
    }
    return Buffer.concat(chunks)
  } catch (error) {
    const cause = silence.signal.reason ?? error
    const detail = errorMessage(cause) || errorCode(cause)
    throw installFailure('cloudflared_download_failed', `Could not download ${url}: ${detail}.`)
  } finally {
    clearTimeout(timer)
    silence.abort()
  }
}

/** Extracts the program from a release's archive. No name in the archive is ever used as a path. */
function unpack(archive: Buffer): Buffer | undefined {
  try {
    const tar = gunzipSync(archive, { maxOutputLength: MAX_BYTES })
    for (let start = TAR_BLOCK; start <= tar.length; ) {
      const header = tar.toString('latin1', start - TAR_BLOCK, start)
      const size = Number.parseInt(header.slice(124, 136), 8)
      if (!(size >= 0)) break
      const isFile = header[156] === '0' || header[156] === '\0'
      const name = posix.basename(header.slice(0, 100).split('\0', 1).join())
      if (isFile && name === 'cloudflared') return tar.subarray(start, start + size)
      start += TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK))
    }
  } catch {
    // The file is not an archive. The caller reports it as corrupt.
  }
  return undefined
}

/** Writes a temporary file and renames it, so that another `start` never finds half a program. */
async function save(path: string, program: Buffer): Promise<void> {
  const partial = `${path}.${randomUUID()}.part`
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    await writeFile(partial, program, { mode: 0o700, flush: true })
    moveInPlace(partial, path)
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {})
    throw installFailure('cloudflared_not_saved', `Could not write ${path} (${errorCode(error)}).`)
  }
}

function checksum(data: Buffer): string {
  return createHash('sha256').update(data).digest('hex')
}
