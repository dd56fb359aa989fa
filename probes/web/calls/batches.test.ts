import { expect, test } from 'vitest'
import { fakePlatform } from '../../core/fixtures/platform.js'
import { startProbe } from '../../core/probe.ts'
import { sendBatches } from './batches.ts'
import { nothingGathered } from './trace.ts'

test('a call that began in a pause is dropped, and the secret that it received stays hidden in its callees', () => {
  const calls = [
    { id: 2, parent: 1, site: ['app', 1], t: 30, args: { text: 'huntertwentytwo' } },
    { id: 1, site: ['app', 0], t: 10, args: { password: 'huntertwentytwo' }, isAsync: true },
  ]
  const kernel = { ...startProbe(fakePlatform(), 'key'), wasPausedAt: (t) => t < 20 }
  const events = []
  const trace = { take: () => ({ ...nothingGathered(), calls, since: 30 }) }
  sendBatches(trace, kernel, (event) => events.push(event))()
  expect(events[0].data()).toMatchObject({ described: 1 })
  expect(events[0].body().calls).toMatchObject([{ id: 2, args: { text: '[hidden]' } }])
})
