import * as z from 'zod'
import { TaplineError } from '../errors.ts'
import { installHint, OR_LAN } from './remedies.ts'

export const LATEST_RELEASE = 'https://api.github.com/repos/cloudflare/cloudflared/releases/latest'

const ASSETS: Record<string, string> = {
  'linux x64': 'cloudflared-linux-amd64',
  'linux arm64': 'cloudflared-linux-arm64',
  'linux arm': 'cloudflared-linux-arm',
  'linux ia32': 'cloudflared-linux-386',
  'darwin x64': 'cloudflared-darwin-amd64.tgz',
  'darwin arm64': 'cloudflared-darwin-arm64.tgz',
  'win32 x64': 'cloudflared-windows-amd64.exe',
  'win32 ia32': 'cloudflared-windows-386.exe',
  // There is no ARM build, but Windows on ARM can emulate the x64 build.
  'win32 arm64': 'cloudflared-windows-amd64.exe',
}

const Release = z.object({
  tag_name: z.string().regex(/^[\w.-]{1,40}$/),
  body: z.string().nullish(),
  assets: z.array(
    z.object({
      name: z.string(),
      size: z.number(),
      browser_download_url: z.url(),
      digest: z.string().nullish(),
    }),
  ),
})

export interface Asset {
  name: string
  version: string
  url: string
  bytes: number
  /** From the release's notes, or else from GitHub's own record of the file. */
  sha256: string
}

export function assetName(platform: string, arch: string): string {
  const name = ASSETS[`${platform} ${arch}`]
  if (!name) throw installFailure('cloudflared_no_build', `Cloudflare has no build for ${platform} ${arch}.`)
  return name
}

/** Picks a file out of GitHub's description of a release. */
export function findAsset(description: unknown, name: string): Asset {
  const release = Release.safeParse(description).data
  if (!release) throw installFailure('cloudflared_download_failed', 'The answer did not describe a release.')
  const version = release.tag_name
  const asset = release.assets.find((candidate) => candidate.name === name)
  if (!asset) throw installFailure('cloudflared_no_build', `Release ${version} has no ${name}.`)

  const noted = [...(release.body ?? '').matchAll(/^\s*(\S+): +([\da-f]{64})\s*$/gim)]
  const sha256 =
    noted.find(([, file]) => file === name)?.[2] ?? /^sha256:([\da-f]{64})$/i.exec(asset.digest ?? '')?.[1]
  if (!sha256) {
    throw installFailure('cloudflared_no_checksum', `Release ${version} gives no checksum for ${name}.`)
  }
  return { name, version, url: asset.browser_download_url, bytes: asset.size, sha256: sha256.toLowerCase() }
}

export function installFailure(code: string, message: string): TaplineError {
  return new TaplineError(code, `${message} Nothing was installed.`, `${installHint()} ${OR_LAN}`)
}
