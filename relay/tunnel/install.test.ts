import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { serveRelease, sha256 } from '../../e2e/cloudflare/releases.ts'
import { findCloudflared } from './binary.ts'
import { installCloudflared } from './install.ts'

const PROGRAM = Buffer.from('#!/bin/sh\necho "cloudflared version 2026.8.2 (built today)"\n')
const LINUX = { name: 'cloudflared-linux-amd64', file: PROGRAM }

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'tapline-'))
  onTestFinished(() => rmSync(path, { recursive: true, force: true }))
  return path
}

async function setUp(release, options = {}) {
  const github = await serveRelease(release)
  onTestFinished(github.close)
  const env = { ...github.env, TAPLINE_HOME: folder() }
  const progress = []
  const onProgress = (step) => progress.push(step)
  const install = () => installCloudflared({ env, platform: 'linux', arch: 'x64', onProgress, ...options })
  return { env, progress, install, github }
}

test('installs the release with progress, and it is found afterwards @posix', async () => {
  const { env, progress, install } = await setUp(LINUX)
  const installed = await install()
  expect(await findCloudflared({ env, timeoutMs: 10_000 })).toEqual(installed)
  expect(readdirSync(dirname(installed.path))).toEqual(['cloudflared'])
  expect(progress.at(-1)).toEqual({ version: '2026.8.2', received: PROGRAM.length, total: PROGRAM.length })
})

test.each(['program', 'archive', 'digest'])('on macOS, takes the checksum of the %s @posix', async (kind) => {
  const cwd = folder()
  writeFileSync(join(cwd, '._cloudflared'), 'attributes')
  writeFileSync(join(cwd, 'cloudflared'), PROGRAM)
  const file = execFileSync('tar', ['czf', '-', '._cloudflared', 'cloudflared'], { cwd })
  const name = 'cloudflared-darwin-arm64.tgz'
  const notes = kind === 'digest' ? '' : `${name}: ${sha256(kind === 'program' ? PROGRAM : file)}`
  const digest = kind === 'digest' ? `sha256:${sha256(file)}` : null
  const { install } = await setUp({ name, file, notes, digest }, { platform: 'darwin', arch: 'arm64' })
  expect(readFileSync((await install()).path)).toEqual(PROGRAM)
})

const half = PROGRAM.subarray(0, 30)
test.each([
  ['is cut', { send: (res) => res.write(half, () => res.destroy()) }, 'download_failed'],
  ['ends early', { send: (res) => res.end(half) }, 'download_failed'],
  ['stalls', { send: (res) => res.write(half) }, 'download_failed', { silenceMs: 300 }],
  ['is refused', { send: (res) => res.writeHead(403).end() }, 'download_failed'],
  ['is corrupt', { send: (res) => res.end(Buffer.from(PROGRAM).reverse()) }, 'corrupt'],
  ['is no archive', { name: 'cloudflared-darwin-amd64.tgz' }, 'corrupt', { platform: 'darwin' }],
  ['has no checksum', { notes: '' }, 'no_checksum'],
  ['is not in the release', {}, 'no_build', { arch: 'arm64' }],
  ['does not exist for this system', {}, 'no_build', { platform: 'aix' }],
])('a download that %s leaves nothing', async (_, release, code, options) => {
  const { env, install } = await setUp({ ...LINUX, ...release }, options)
  await expect(install()).rejects.toMatchObject({
    code: `cloudflared_${code}`,
    hint: expect.stringContaining('--lan'),
  })
  expect(readdirSync(env.TAPLINE_HOME)).toEqual([])
})
