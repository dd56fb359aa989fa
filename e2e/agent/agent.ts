import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { test as base } from '../rig/index.ts'

export const here = (path) => fileURLToPath(new URL(path, import.meta.url))

/** `agent` runs a user's script in a project where the built package is installed. */
export const test = base.extend({
  async agent({ tapline }, use) {
    const modules = join(tapline.root, 'node_modules')
    mkdirSync(modules)
    symlinkSync(here('../..'), join(modules, 'tapline'), 'junction')
    const children = []

    function start(source, env = {}, args = []) {
      const name = `agent-${children.length}.mjs`
      tapline.write(
        name,
        `import { GuardrailError, recordLlmCall, recordState, recordToolCall, trace } from 'tapline/agent'\n${source}`,
      )
      const inherited = Object.entries(process.env).filter(
        ([key]) => !/^(TAPLINE_|LANG(CHAIN|SMITH)_|OPENAI_|NODE_ENV|FORCE_COLOR)/.test(key),
      )
      const child = spawn(process.execPath, [name, ...args], {
        cwd: tapline.root,
        env: { ...Object.fromEntries(inherited), TAPLINE_HOME: tapline.home, ...env },
      })
      children.push(child)
      const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
      return { child, done: done.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) }
    }

    await use({
      start,
      /** Runs a script, and returns its output parsed as JSON. */
      async run(source, env, args) {
        const { stdout, stderr, code } = await start(source, env, args).done
        if (code !== 0) throw new Error(`The agent exited ${code}:\n${stderr}`)
        return stdout && JSON.parse(stdout)
      },
      /** Puts the real libraries, and a fixture that uses them, in the project. */
      install(fixture) {
        for (const name of ['@langchain', '@openai', 'openai', 'zod'])
          symlinkSync(here(`node_modules/${name}`), join(modules, name), 'junction')
        cpSync(here(`fixtures/${fixture}`), join(tapline.root, fixture))
      },
      lines(name) {
        const read = (id, file) => readFileSync(join(tapline.home, 'recordings', id, file), 'utf8')
        const ids = readdirSync(join(tapline.home, 'recordings'))
        return read(
          ids.find((id) => JSON.parse(read(id, 'meta.json')).name === name),
          'events.ndjson',
        )
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      },
    })
    for (const child of children) child.kill('SIGKILL')
  },
})

export const steps = (lines) => lines.map(({ kind, name }) => `${kind} ${name}`)
