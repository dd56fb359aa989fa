import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from '@playwright/test'

export const CLI = fileURLToPath(new URL('../../dist/tapline.cjs', import.meta.url))

export type Project = ReturnType<typeof createProject>

/** A temporary project folder in which the built CLI runs. `sharedEnv` is read anew for each command. */
export function createProject(sharedEnv: () => object, sharedHome?: string) {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'tapline-e2e-')))
  const root = join(folder, 'project')
  const home = sharedHome ?? join(folder, 'home')
  // `.git` marks the project's root, even if the temporary folder is inside another repository.
  mkdirSync(join(root, '.git'), { recursive: true })
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TAPLINE_|FORCE_COLOR)/.test(name))
  const env: Record<string, string | undefined> = {}
  const running = new Set()
  const others = []
  let logFile: string | undefined
  let mayHaveRelay = false

  /** Starts a command. `output` grows as it prints, and `done` gives `{code, stdout, stderr}`. */
  function start(...args) {
    mayHaveRelay ||= args.some((arg) => ['start', 'restart', 'demo'].includes(arg))
    const child = spawn(process.execPath, [CLI, ...args.map(String)], {
      cwd: root,
      env: { ...Object.fromEntries(inherited), TAPLINE_HOME: home, ...sharedEnv(), ...env },
    })
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text
      })
    }
    running.add(child)
    const done = once(child, 'close').then(([code]) => {
      running.delete(child)
      return { code, ...output }
    })
    return { child, output, done }
  }

  const run = (...args) => start(...args).done

  /** The command's `--json` output, whatever its exit code. */
  async function json(...args) {
    const end = args.includes('--') ? args.indexOf('--') : args.length
    const { code, stdout, stderr } = await run(...args.toSpliced(end, 0, '--json'))
    try {
      const result = JSON.parse(stdout)
      logFile = result.logFile ?? logFile
      return result
    } catch {
      throw new Error(`tapline ${args.join(' ')} exited ${code} without JSON:\n${stdout}\n${stderr}`)
    }
  }

  function newestLog() {
    return readdirSync(home, { recursive: true })
      .filter((name) => name.endsWith('events.ndjson'))
      .map((name) => join(home, name))
      .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0]
  }

  /** Returns the complete lines of the log that a `json` result last named, or else of the newest log. */
  function events(predicate = (_event) => true) {
    const lines = readFileSync(logFile ?? newestLog(), 'utf8').split('\n')
    return lines
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(predicate)
  }

  return {
    root,
    home,
    /** Added to the environment of each later command. */
    env,
    spawn: start,
    run,
    json,
    events,
    async waitForEvent(predicate) {
      const options = { message: `an event with ${predicate}`, intervals: [25, 50, 100] }
      await expect.poll(() => events(predicate).length, options).toBeGreaterThan(0)
      return events(predicate)[0]
    },
    write(path: string, content: string | Buffer) {
      mkdirSync(dirname(join(root, path)), { recursive: true })
      writeFileSync(join(root, path), content)
    },
    /** A second project of the same user, so with the same `TAPLINE_HOME`. */
    anotherProject() {
      others.push(createProject(sharedEnv, home))
      return others.at(-1)
    },
    async close() {
      await Promise.all(others.map((other) => other.close()))
      if (mayHaveRelay) await run('stop')
      for (const child of running) child.kill('SIGKILL')
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
