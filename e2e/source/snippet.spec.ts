import { execFile, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from '../rig/index.ts'

const NOTE = 'a "b" \\ 100%'
const literal = JSON.stringify(NOTE)
const shell = { file: 'app.sh', run: ['sh', '-eu'], program: (code) => `note='${NOTE}'\n${code}echo done\n` }

const LANGUAGES = {
  node: {
    file: 'app.js',
    run: ['node'],
    program: (code) => `const note = ${literal}\n${code}console.log('done')\n`,
  },
  python: {
    file: 'app.py',
    run: ['python3'],
    program: (code) => `note = ${literal}\n${code}print("done")\n`,
  },
  go: {
    file: 'app.go',
    run: ['go', 'run'],
    program: (code, imports) =>
      `package main\n${imports}func main() {\nnote := ${literal}\n${code}println("done")\n}\n`,
  },
  java: {
    file: 'App.java',
    run: ['java'],
    program: (code) =>
      `class App { public static void main(String[] args) {\nString note = ${literal};\n${code}System.out.println("done"); } }\n`,
  },
  shell,
  curl: shell,
}

/** macOS and Windows have stubs for some of these, which start but fail. */
const IS_INSTALLED = {
  node: 'node --version',
  python: 'python3 --version',
  go: 'go version',
  java: 'javac -version',
  shell: 'sh -c true',
  curl: 'curl --version',
}

for (const [language, { file, run, program }] of Object.entries(LANGUAGES)) {
  // A language that this computer lacks has no test.
  const [tool, ...args] = IS_INSTALLED[language].split(' ')
  if (spawnSync(tool, args).status !== 0 || (run[0] === 'sh' && process.platform === 'win32')) continue

  test(`the ${language} snippet reports each way, and is cleaned away`, async ({ tapline }) => {
    async function write(name, ...flags) {
      const { code, imports } = await tapline.json(
        'snippet',
        language,
        '--name',
        name,
        '--hypothesis',
        'H1',
        '--var',
        'note',
        ...flags,
      )
      tapline.write(file, program(`${code}\n`, imports ? `${imports}\n` : ''))
    }
    const probe = (name) => tapline.waitForEvent((event) => event.kind === 'probe' && event.name === name)

    await write('observed')
    await tapline.run('observe', '--phase', 'capture', '--', ...run, file)
    const { data, hypothesis } = await probe('observed')
    expect([data.vars ?? data, hypothesis]).toEqual([{ note: NOTE }, 'H1'])

    await tapline.json('start', '--no-tunnel', '--no-open')
    await write('posted', '--via', 'http')
    const runAlone = () =>
      promisify(execFile)(run[0], [...run.slice(1), file], {
        cwd: tapline.root,
        env: { ...process.env, FORCE_COLOR: undefined },
      })
    await runAlone()
    expect(await probe('posted')).toMatchObject({ hypothesis: 'H1', data: { vars: { note: NOTE } } })
    await tapline.run('stop')
    expect(Object.values(await runAlone()).join('')).toBe('done\n')

    expect((await tapline.run('clean')).code).toBe(0)
    expect(readFileSync(join(tapline.root, file), 'utf8')).toBe(program('', ''))
  })
}
