import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { findCloudflared } from './binary.ts'
import { installHint } from './remedies.ts'

const root = mkdtempSync(join(tmpdir(), 'tapline-binary-'))
afterAll(() => rmSync(root, { recursive: true }))

function program(name, contents, mode = 0o755) {
  mkdirSync(join(root, name))
  const path = join(root, name, 'cloudflared')
  writeFileSync(path, contents, { mode })
  return path
}

const release = (version) => `#!/bin/sh\necho "cloudflared version ${version} (built today)"\n`
const find = (search) => findCloudflared({ env: {}, timeoutMs: 20_000, ...search })

/** The header of a Linux program for the Motorola 68000. */
const foreign = Buffer.alloc(64)
foreign.write('\x7fELF\x02\x01\x01', 'latin1')
foreign.writeUInt16LE(2, 16)
foreign.writeUInt16LE(4, 18)

test('prefers --cloudflared, then the first on PATH that can run @posix', async () => {
  const inProject = relative('.', program('project', release('1')))
  const paths = [
    program('locked', release('2'), 0o644),
    program('on path', release('3')),
    program('later', release('4')),
  ]
  const env = { PATH: [inProject, ...paths].map(dirname).join(delimiter) }
  expect(await find({ env })).toEqual({ path: paths[1], version: '3' })
  expect(await find({ env, path: paths[2] })).toEqual({ path: paths[2], version: '4' })
})

test.for([
  ['none on PATH', () => ({ env: { PATH: root } }), 'cloudflared_missing', /not installed/],
  ['a wrong path', () => ({ path: join(root, 'typo') }), 'cloudflared_missing', /typo/],
  ['a folder', () => ({ path: root }), 'cloudflared_missing', /no cloudflared program/],
  [
    'no permission',
    () => ({ path: program('a', release('1'), 0o644) }),
    'cloudflared_not_executable',
    /not allowed/,
  ],
  ['another CPU', () => ({ path: program('b', foreign) }), 'cloudflared_wrong_cpu', /another CPU/],
  ['silence', () => ({ path: program('c', '#!/bin/sh\n') }), 'cloudflared_unusable', /printed nothing/],
  [
    'a crash',
    () => ({ path: program('d', '#!/bin/sh\necho boom >&2; exit 2') }),
    'cloudflared_unusable',
    /boom/,
  ],
  [
    'a hang',
    () => ({ path: program('e', '#!/bin/sh\nexec /bin/sleep 60'), timeoutMs: 50 }),
    'cloudflared_unusable',
    /in time/,
  ],
])('names the cause and a remedy for %s @posix', async ([, search, code, message]) => {
  const error = await find(search()).catch((thrown) => thrown)
  expect(error.toJSON()).toEqual({
    code,
    message: expect.stringMatching(message),
    hint: expect.stringContaining(code === 'cloudflared_not_executable' ? 'chmod +x' : installHint()),
  })
  expect(error.hint).toContain('--lan')
})

test.for([
  ['darwin', 'arm64', 'brew install cloudflared'],
  ['win32', 'x64', 'winget install --id Cloudflare.cloudflared'],
  ['linux', 'x64', '/download/cloudflared-linux-amd64 '],
  ['linux', 'arm64', '/download/cloudflared-linux-arm64 '],
  ['freebsd', 'x64', 'from https://github.com/cloudflare/cloudflared/releases/latest'],
])('says how to install on %s %s', ([platform, arch, command]) => {
  expect(installHint(platform, arch)).toContain(command)
})
