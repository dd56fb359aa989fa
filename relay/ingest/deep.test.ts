import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createSerialiser } from '../../probes/core/deep/backlog.ts'
import { createSender } from '../../probes/core/deep/sender.ts'
import { createDeepBuffer } from '../../probes/core/deep-buffer.ts'
import { emptyState } from '../model/state.ts'
import { createMemoryJournal } from '../store/memory.ts'
import { createDeepReceiver, DEEP_NESTING } from './deep.ts'
import { parseDeepMessage } from './deep-messages.ts'
import { createTimekeeper } from './timekeeper.ts'

const guard = (work) => work
const clock = { now: Date.now, after: () => () => {} }

test('under lost requests, lost replies and restarts, each event is stored whole and once, or counted', async () => {
  const sizes = fc.array(fc.constantFrom(10, 10, 3000, 70_000), { minLength: 1, maxLength: 25 })
  const faults = fc.array(fc.constantFrom('none', 'none', 'request', 'reply', 'restart', 'portal'), {
    maxLength: 30,
  })
  const property = fc.asyncProperty(
    sizes,
    faults,
    fc.constantFrom(100_000, 1e7),
    async (sizes, faults, deepBytes) => {
      const journal = createMemoryJournal(emptyState())
      const lines = []
      journal.subscribe((added) => lines.push(...added))
      const boot = () =>
        createDeepReceiver({
          journal,
          settings: { deepBytes },
          timekeeper: createTimekeeper(journal.now),
          masker: { known: [] },
          isFull: () => false,
          saveBody: (body) => body,
        })
      let receive = boot()
      function post(body, done) {
        const fault = faults.shift()
        if (fault === 'restart') receive = boot()
        if (fault === 'request' || fault === 'portal')
          queueMicrotask(() => done(fault === 'portal' ? '{}' : undefined))
        else
          void receive(parseDeepMessage(Buffer.from(body), DEEP_NESTING)).then((reply) =>
            done(fault === 'reply' ? undefined : JSON.stringify(reply)),
          )
        return () => {}
      }

      const backlog = createDeepBuffer(Date.now, { deepBytes }, () => false)
      const bodies = sizes.map((size, index) => `${index}"😀`.repeat(size / 5))
      for (const body of bodies)
        backlog.add({ kind: 'storage', name: 'any', data: () => null, body: () => body, bytes: body.length })
      const kept = backlog.entries.map(({ n }) => n)
      const send = createSender({
        clock,
        deviceKey: 'key-of-phone',
        post,
        serialise: createSerialiser({ guard }),
      })
      const page = { stream: 's', startedAt: 0, backlog }
      const end = { name: 'sent', t: Date.now() }
      while ((await send(page, Infinity, end).catch(() => 'failed')) !== 'ended');

      const stored = lines.filter((line) => line.body)
      expect(stored.map(({ deepN }) => deepN)).toEqual(kept)
      expect(stored.every(({ deepN, body }) => body === bodies[deepN - 1])).toBe(true)
      const lost = lines.filter(({ name }) => name === 'lost').reduce((sum, { data }) => sum + data.count, 0)
      expect(stored.length + lost).toBe(sizes.length)
      expect(backlog.size).toBe(0)
      expect(lines.at(-1)).toMatchObject({ name: 'sent', deepN: sizes.length })
    },
  )
  await fc.assert(property, { seed: 17, numRuns: 40 })
})
