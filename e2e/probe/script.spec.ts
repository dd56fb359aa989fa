import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { parse } from 'acorn'
import { PRIVATE_PROPERTIES, SHARED_PROPERTIES } from '../../scripts/shrink.js'
import { expect, test } from '../rig/index.ts'
import { built } from './helpers.ts'

test('the probe, as the relay serves it, is ES2015 and at most 15,000 bytes gzipped', async ({ tapline }) => {
  const { reportUrl } = await tapline.json('start', '--no-tunnel', '--no-open')
  const [probe, look] = await Promise.all(
    ['probe', 'look'].map(async (name) => (await fetch(`${reportUrl}/${name}.js`)).text()),
  )
  expect(probe).toContain(readFileSync(built('assets/probe.js'), 'utf8'))
  expect(gzipSync(probe, { level: 9 }).length).toBeLessThanOrEqual(15_000)
  for (const script of [probe, look]) parse(script, { ecmaVersion: 2015 })
  parse(readFileSync(built('entries/h5.js'), 'utf8'), { ecmaVersion: 2015, sourceType: 'module' })
})

test('the build renames no field of the protocol', () => {
  const wire = readFileSync(new URL('../../probes/core/wire.ts', import.meta.url), 'utf8')
  const fields = [...wire.matchAll(/(\w+)\??:/g)].map(([, name]) => name)
  expect(fields).toContain('startedAt')
  expect([...PRIVATE_PROPERTIES, ...SHARED_PROPERTIES].filter((name) => fields.includes(name))).toEqual([])
})
