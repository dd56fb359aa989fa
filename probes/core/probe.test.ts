import fc from 'fast-check'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { consoleModule } from '../web/console.ts'
import { fakePlatform } from './fixtures/platform.js'
import { startProbe } from './probe.ts'
import { parseProbeLine } from './probe-line.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function start() {
  const platform = fakePlatform({ items: new Map([['tapline:paused', 'false']]) })
  const probe = startProbe(platform, 'key')
  const console = { log: vi.fn(() => 'result'), assert() {} }
  const original = console.log
  probe.use(consoleModule(console))
  const queued = () => JSON.parse(probe.outbox.pack(Infinity).json).flatMap(({ events }) => events)
  return { probe, posts: platform.posts, console, original, queued }
}
const settle = (ms = 0) => vi.advanceTimersByTimeAsync(ms)

describe('the console', () => {
  test.each([
    [
      ['%s has %d items%c', 'cart', 2.5, 'color:red', { a: 1 }],
      ['cart has 2 items', { a: 1 }],
    ],
    [['%o, %f%% and %s', { a: 1 }, '1.5'], ['{"a":1}, 1.5% and %s']],
    [['100%'], ['100%']],
    [['token=%s', 'abcdef'], [expect.stringMatching(/^token=\[masked 6 #\w+\]$/)]],
    [
      ['password:', 'abcdef'],
      ['password:', expect.stringMatching(/^\[masked 6/)],
    ],
  ])('records %j', (args, expected) => {
    const { console, original, queued } = start()
    expect(console.log(...args)).toBe('result')
    expect(original.mock.calls).toEqual([args])
    expect(queued()).toMatchObject([{ kind: 'console', name: 'log', data: { args: expected } }])
  })

  test('records only an assertion that fails', () => {
    const { console, queued } = start()
    console.assert(true, 'fine')
    console.assert(false, 'broken')
    expect(queued()).toMatchObject([{ name: 'assert', data: { args: ['broken'] } }])
  })

  test('survives a Proxy whose trap logs', () => {
    const { console, queued } = start()
    console.log(new Proxy({}, { ownKeys: () => console.log('trap') && [] }))
    expect(queued()).toMatchObject([{ data: { args: [{}] } }])
  })

  test("every spelling of a probe makes the same event, at the caller's line", () => {
    const { probe, console, queued } = start()
    probe.log('pay', { via: 'tap' }, { hypothesis: 'H1' })
    console.log('[tapline] pay H1', { via: 'tap' })
    console.log('[tapline] pay H1 {"via":"tap"}')
    const event = { kind: 'probe', name: 'pay', hypothesis: 'H1', data: { via: 'tap' } }
    expect(queued()).toMatchObject([event, event, event])
    for (const { stack } of queued()) expect(stack.split('\n')[1]).toContain('probe.test.ts')
  })
})

test('a probe line gives back what it was made of', () => {
  const hypothesis = fc.option(fc.stringMatching(/^H\d{1,2}$/), { nil: undefined })
  const property = fc.property(
    fc.stringMatching(/^[\w.:订单-]+$/),
    hypothesis,
    fc.json(),
    (name, hypothesis, rest) => {
      const line = ['[tapline]', name, hypothesis, rest].filter(Boolean).join(' ')
      expect(parseProbeLine(`${line}\r`)).toEqual({ name, hypothesis, rest })
    },
  )
  fc.assert(property, { seed: 7 })
  expect(['[tapline]', 'see [tapline] x'].map(parseProbeLine)).toEqual([undefined, undefined])
})

describe('modules', () => {
  function startWith(modules, served = {}) {
    const fetchModule = vi.fn(async (name) => served[name] ?? Promise.reject(new Error('404')))
    const platform = { ...fakePlatform(), fetchModule }
    const probe = startProbe(platform, 'key')
    probe.use(...modules)
    const queued = () => JSON.parse(probe.outbox.pack(Infinity).json).flatMap(({ events }) => events)
    let rev = 0
    /** Sends a view with these commands, and returns the replies. */
    async function ask(...commands) {
      await settle()
      // A fresh request, so that the earlier replies are acknowledged.
      probe.link.reconnect()
      platform.posts.at(-1).accept({ rev: ++rev, view: { commands } })
      await settle()
      return queued().flatMap(({ kind, data }) => (kind === 'card' ? data : []))
    }
    return { probe, posts: platform.posts, fetchModule, queued, ask }
  }

  test('the kernel keeps every member of each version', () => {
    const start = vi.fn()
    startWith([{ start }])
    const members = `beginRequest capture clock currentCard deep emit guard hold isPaused load masker onFlush onPause onView patch
      record recordError release settings upload version wasPausedAt`
    const [kernel] = start.mock.calls[0]
    expect([kernel.version, Object.keys(kernel).sort()]).toEqual([2, members.split(/\s+/)])
  })

  test('a stream declares only what has started', async () => {
    const broken = { records: ['touch'], commands: { inspect() {} }, start: () => JSON.parse('{') }
    const { posts, queued } = startWith([broken, { records: ['console'], commands: { reload() {} } }])
    await settle()
    expect(posts[0].request.abilities).toEqual({
      kernel: 2,
      role: 'page',
      records: ['probe', 'gap', 'console'],
      commands: ['reload'],
    })
    expect(queued()).toMatchObject([{ name: 'probe_fault' }])
  })

  test('a command runs once, never during a pause, and an unknown one is refused', async () => {
    const screenshot = vi.fn(() => ({ file: 'a.jpg' }))
    const { probe, ask } = startWith([{ commands: { screenshot } }])
    const first = { id: '1', name: 'screenshot' }
    expect(await ask(first)).toEqual([{ id: '1', file: 'a.jpg' }])
    expect(await ask(first, { id: '2', name: 'vibrate' }, { id: '3', name: 'toString' })).toEqual([
      { id: '2', error: 'This probe has no command called vibrate' },
      { id: '3', error: 'This probe has no command called toString' },
    ])
    probe.card.setPaused(true)
    expect(await ask({ id: '4', name: 'screenshot' })).toEqual([
      { id: '4', error: 'The person has paused recording' },
    ])
    expect(screenshot).toHaveBeenCalledOnce()
  })

  test('a module is fetched again after a failure, started once, and refused if it is too new', async () => {
    const start = vi.fn()
    const served = { newer: { needs: 3, start } }
    const { probe, fetchModule } = startWith([], served)
    await expect(probe.load('newer')).rejects.toThrow('too old for newer.js')
    await expect(probe.load('late')).rejects.toThrow('Could not load late.js')
    served.late = { needs: 1, start }
    await Promise.all([probe.load('late'), probe.load('late')])
    expect([fetchModule.mock.calls.length, start.mock.calls.length]).toEqual([3, 1])
  })

  test('a patch takes hold of a method that has only a getter, and survives its observer', () => {
    const { probe, queued } = startWith([])
    const host = Object.defineProperty({}, 'double', { get: () => double, configurable: true })
    const double = (n) => n * 2
    probe.patch(host, 'double', () => JSON.parse('{'))
    expect(host.double(2)).toBe(4)
    expect(queued()).toMatchObject([{ name: 'probe_fault' }])
  })
})

describe('the link', () => {
  test.each([
    ['a page of HTML', ({ done }) => done('<html>')],
    ['other JSON', ({ done }) => done('{"ok":true}')],
    ['a reply that acknowledges nothing', ({ accept }) => accept({ acks: {} })],
    ['silence', () => settle(6000)],
  ])('takes %s for a failure, and keeps the event', async (_name, respond) => {
    const { probe, posts, queued } = start()
    probe.log('kept')
    await settle()
    await respond(posts[0])
    expect([probe.card.state.link, queued().length]).toEqual(['offline', 1])
    await settle(1000)
    posts.at(-1).accept()
    expect([probe.card.state.link, queued().length]).toEqual(['connected', 0])
  })

  test('backs off while the relay is away, however much is logged', async () => {
    const { probe, posts } = start()
    let attempts = 0
    for (let ms = 0; ms < 60_000; ms += 100) {
      probe.log('tick')
      await settle(100)
      for (const { done } of posts.splice(0)) done(void attempts++)
    }
    expect(attempts).toBeGreaterThan(12)
    expect(attempts).toBeLessThan(22)
  })

  test('batches console lines that are logged while a request is in flight, but not a probe', async () => {
    const { probe, console, posts } = start()
    const sent = () => posts.map(({ request }) => request.batches[0]?.events.length ?? 0)
    await settle()
    console.log('one')
    posts[0].accept()
    console.log('two')
    expect(sent()).toEqual([0])
    await settle(30)
    expect(sent()).toEqual([0, 2])

    probe.log('urgent')
    await settle()
    console.log('three')
    posts[1].accept()
    expect(sent()).toEqual([0, 2, 2])
  })

  test('shows an answer as received only once the relay has closed the card', async () => {
    const { probe, posts } = start()
    await settle()
    posts[0].accept({ rev: 1, view: { card: { attempt: 'a1' } } })
    probe.card.answer('reproduced')
    posts[1].done()
    expect(probe.card.state).toMatchObject({ sending: true, receipt: undefined })
    await settle(1000)
    posts[2].accept({ rev: 2, view: { ended: { attempt: 'a1', how: 'here' } } })
    expect(probe.card.state).toMatchObject({ sending: false, receipt: 'here' })
  })
})

test("a fault of the probe's own is recorded as a gap, and not thrown", () => {
  const { probe, queued } = start()
  probe.guard(() => JSON.parse('{'))()
  expect(queued()).toMatchObject([{ kind: 'gap', name: 'probe_fault' }])
})

test.each([
  [false, ['early']],
  [true, ['paused']],
])('a new device sends nothing until it learns that paused is %s', async (paused, names) => {
  const platform = fakePlatform()
  const probe = startProbe(platform, 'key')
  probe.log('early')
  await settle()
  expect(platform.posts[0].request).toMatchObject({ last: 0, batches: [] })
  platform.posts[0].accept({ rev: 1, view: { paused } })
  await settle()
  expect(platform.posts[1].request.batches[0].events).toMatchObject(names.map((name) => ({ n: 1, name })))
})

test('a pause covers the time from its start to the resume, and an inherited one all the time before', async () => {
  const platform = fakePlatform()
  const probe = startProbe(platform, 'key')
  const times = []
  async function later() {
    await settle(10)
    times.push(probe.clock.now())
    await settle(10)
  }
  await later()
  expect(probe.wasPausedAt(times[0])).toBe(false)
  platform.posts[0].accept({ rev: 1, view: { paused: true } })
  for (const paused of [false, true, false]) {
    await later()
    probe.card.setPaused(paused)
  }
  await later()
  expect(times.map(probe.wasPausedAt)).toEqual([true, true, false, true, false])
})
