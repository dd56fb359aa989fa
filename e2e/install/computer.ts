import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import spawn from 'cross-spawn'
import { test as base, expect } from '../rig/index.ts'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
/** `{tarball, git}`, from scripts/check-install.js. */
export const SOURCES = JSON.parse(process.env.INSTALL_SOURCES)

/** `computer` is an empty project, an empty global prefix and an empty home. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async computer({}, use) {
    const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'tapline 安装 ')))
    const [project, prefix, home] = ['project', 'prefix', 'home'].map((name) => join(folder, name))
    for (const made of [join(project, '.git'), prefix, home]) mkdirSync(made, { recursive: true })
    writeFileSync(join(project, 'package.json'), '{"type":"module"}')
    const inherited = Object.fromEntries(
      Object.entries(process.env).filter(
        ([name]) => !/^(TAPLINE_|CODEX_|CLAUDE_|PI_|npm_config_(local_|global_)?prefix)/i.test(name),
      ),
    )
    /** npm keeps the real home, which has its registry and its cache. */
    const npmEnv = { ...inherited, npm_config_audit: 'false', npm_config_fund: 'false' }
    const env = { ...inherited, HOME: home, USERPROFILE: home, TAPLINE_HOME: join(home, 'tapline') }

    /** Returns what the command printed, and fails unless it exits with one of `codes`. */
    async function run([program, ...args], { codes = [0], ...options } = {}) {
      const child = spawn(program, args.map(String), { cwd: project, env, ...options })
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ])
      expect(codes, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`).toContain(code)
      return stdout
    }

    await use({
      folder,
      project,
      prefix,
      home,
      env,
      npmEnv,
      run,
      npm: (args, cwd = project) => run(['npm', ...args], { cwd, env: npmEnv }),
      globalBin: join(prefix, process.platform === 'win32' ? '' : 'bin', 'tapline'),
      localBin: join(project, 'node_modules', '.bin', 'tapline'),
      /** A copy of the last commit, with nothing installed or built. */
      async clone() {
        const clone = join(folder, 'clone')
        await run(['git', 'clone', '-q', '--no-checkout', ROOT, clone], { env: inherited })
        await run(['git', 'checkout', '-q', SOURCES.git.split('#')[1]], { cwd: clone })
        return clone
      },
    })
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  },
})
