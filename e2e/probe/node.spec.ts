import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../rig/index.ts'
import { built, named, ofKind } from './helpers.ts'

test('tapline/node delivers however the process ends, and never keeps it running', async ({ tapline }) => {
  const { reportUrl, localUrl } = await tapline.json('start', '--no-tunnel', '--no-open')
  mkdirSync(join(tapline.root, 'node_modules'))
  symlinkSync(built('..'), join(tapline.root, 'node_modules', 'tapline'), 'junction')
  function run(name, body, TAPLINE_URL = '') {
    tapline.write(`${name}.mjs`, `import { connect, log } from 'tapline/node'\n${body}`)
    return new Promise((resolve) =>
      execFile(
        process.execPath,
        [`${name}.mjs`],
        { cwd: tapline.root, env: { ...process.env, TAPLINE_URL } },
        (error, _stdout, stderr) => resolve({ code: error?.code ?? 0, stderr }),
      ),
    )
  }

  const ends = await Promise.all([
    run('ends', "log('ends', { url: new URL('http://a.test/?token=abc') }, { hypothesis: 'H1' })", localUrl),
    run(
      'exits',
      `connect({ url: '${reportUrl}' })\nfor (let i = 0; i < 3000; i++) log('exits', i)\nprocess.on('exit', () => log('last'))\nprocess.exit(3)`,
    ),
    run('throws', "log('throws')\nthrow new Error('crash')", localUrl),
    run(
      'unset',
      "connect()\nlog('unset')\nconst h5 = await import('tapline/h5')\nh5.connect({ url: '' })\nh5.log('unset')",
    ),
    run('unreachable', "log('unreachable')", `${localUrl}/nowhere`),
  ])
  expect(ends).toEqual([
    { code: 0, stderr: '' },
    { code: 3, stderr: '' },
    { code: 1, stderr: expect.stringContaining('Error: crash') },
    { code: 0, stderr: '' },
    { code: 0, stderr: expect.stringContaining('could not deliver 1 event') },
  ])
  expect(tapline.events(named('ends'))).toMatchObject([
    {
      hypothesis: 'H1',
      data: { url: expect.stringContaining('token=[masked 3') },
      loc: { file: 'ends.mjs', line: 2 },
    },
  ])
  expect(tapline.events(named('exits')).map(({ data }) => data)).toEqual([...Array(3000).keys()])
  expect(tapline.events(({ name }) => ['last', 'throws', 'unset'].includes(name))).toHaveLength(2)
  expect(tapline.events(ofKind('error'))).toMatchObject([
    { data: { message: 'crash' }, loc: { file: 'throws.mjs', line: 3 } },
  ])
})

test('a server that keeps running delivers as it goes', async ({ tapline }) => {
  const { reportUrl } = await tapline.json('start', '--no-tunnel', '--no-open')
  const script = `const { connect, log } = require(process.argv[1]); connect({ url: '${reportUrl}' }); process.stdin.on('data', (name) => log(name))`
  const server = execFile(process.execPath, ['-e', script, built('entries/node.js')])
  try {
    for (const name of ['first', 'second']) {
      server.stdin.write(name)
      await tapline.waitForEvent(named(name))
    }
  } finally {
    server.stdin.end()
  }
})
