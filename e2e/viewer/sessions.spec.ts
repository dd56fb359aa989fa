import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../rig/index.ts'
import { post, writeRecording } from './helpers.ts'

test('an export imports whole however it was saved, and a damaged or newer one changes nothing', async ({
  tapline,
}) => {
  const lines = [
    { kind: 'session', name: 'started', data: { mask: false } },
    { kind: 'probe', name: '支付', data: { cwd: tapline.root, password: 'hunter2' }, future: 1 },
  ]
  writeRecording(tapline.home, 'bug-1', lines, { root: tapline.root })
  const { file } = await tapline.json('sessions', 'export', 'bug', '--out', 'out/')
  const text = readFileSync(file, 'utf8')
  expect(text).not.toContain('hunter2')
  tapline.env.TAPLINE_HOME = join(tapline.root, 'other-computer')
  const importOf = async ([name, content]) => {
    tapline.write(name, content)
    return tapline.json('sessions', 'import', name)
  }

  const bad = {
    cut: text.slice(0, text.lastIndexOf('{')),
    edited: text.replace('支付', 'pay'),
    newer: text.replace('"format":1', '"format":2'),
    other: 'hello',
  }
  const refusals = await Promise.all(Object.entries(bad).map(importOf))
  expect(refusals.map(({ error }) => error.code)).toEqual([
    'damaged_export',
    'damaged_export',
    'newer_format',
    'unknown_file',
  ])
  expect(readdirSync(tapline.env.TAPLINE_HOME)).toEqual([])

  const windows = `\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`
  for (const saved of Object.entries({ windows, utf16: Buffer.from(windows, 'utf16le') })) {
    const { id } = await importOf(saved)
    expect(await tapline.json('show', 2, '--session', id)).toMatchObject({
      name: '支付',
      data: { cwd: '<project>' },
      future: 1,
    })
  }
  expect((await tapline.json('note', 'H1', 'x', '--session', 'bug-1')).error.code).toBe('read_only')
})

test('the live trace is coloured unless told not to be, and ends with its pipe; a live recording stays', async ({
  tapline,
}) => {
  tapline.env.FORCE_COLOR = '1'
  const front = tapline.spawn('start', '-f', '--no-tunnel', '--no-open')
  await expect.poll(() => front.output.stdout).toContain('HEALTH_URL')
  const { localUrl, session } = await tapline.json('status')
  const coloured = tapline.spawn('logs', '--follow')
  tapline.env.NO_COLOR = '1'
  const uncoloured = tapline.spawn('logs', '--follow')
  await post(localUrl, { probe: 'first\x1b[2J' })
  for (const { output } of [front, coloured, uncoloured])
    await expect.poll(() => output.stdout).toContain('first\\u001b[2J')
  expect([front, coloured, uncoloured].map(({ output }) => output.stdout.includes('\x1b['))).toEqual([
    true,
    true,
    false,
  ])

  expect((await tapline.json('sessions', 'delete', session)).error.code).toBe('recording_live')
  await tapline.run('sessions', 'rename', session.slice(0, 9), 'Double charge')
  expect((await tapline.json('sessions', 'list')).sessions).toMatchObject([
    { id: session, name: 'Double charge', status: 'live' },
  ])

  for (const { child } of [front, coloured]) child.stdout.destroy()
  await post(localUrl, { probe: 'second' })
  for (const { done } of [front, coloured]) expect(await done).toMatchObject({ code: 0, stderr: '' })
  // The relay of `start -f` does not outlive it.
  await expect.poll(async () => (await tapline.json('sessions', 'delete', session)).deleted).toBe(true)
  expect((await tapline.run('sessions', 'list')).stdout).toContain('no recordings')
})
