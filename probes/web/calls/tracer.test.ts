import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { TRACER } from '../../core/calls-wire.ts'
import { fakePlatform } from '../../core/fixtures/platform.js'
import { startTracer } from './tracer.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const microtasks = async () => {
  for (let turn = 0; turn < 100; turn++) await turn
}

function start(global = {}) {
  let now = 1000
  vi.spyOn(performance, 'now').mockImplementation(() => now)
  const { clock } = fakePlatform()
  const options = { isRecording: () => true, isSecretMoment: () => false, describe: () => undefined }
  const trace = startTracer({ global, clock, ...options })
  /** Calls the hooks as a traced function that takes `ms` does. */
  function call(ms, { throws = false } = {}) {
    const frame = global[TRACER]('script', 0)
    now += ms
    frame.out(throws ? frame : 1)
  }
  const idle = (ms) => {
    now += ms
  }
  return { trace, call, idle, hooks: global[TRACER] }
}

test('short calls with idle time between them set no timer', async () => {
  const { call, idle } = start()
  for (let round = 0; round < 3; round++) {
    call(1)
    await microtasks()
    idle(5)
  }
  expect(vi.getTimerCount()).toBe(0)
})

test('slow calls that yield to the browser between them make no stall', async () => {
  const { trace, call, idle } = start()
  for (let round = 0; round < 3; round++) {
    call(100)
    await microtasks()
    vi.runAllTimers()
    idle(5)
  }
  expect(trace.take().stalls).toEqual([])
})

test('callbacks with a library’s work between them, in one frame, are one stall', async () => {
  const { trace, call, idle } = start()
  for (let round = 0; round < 10; round++) {
    call(30)
    await microtasks()
    idle(4)
  }
  vi.runAllTimers()
  expect(trace.take().stalls).toMatchObject([{ ms: 340, functions: [{ count: 10 }] }])
})

test('a chain of short microtasks that freezes the page is one stall', async () => {
  const { trace, call } = start()
  for (let round = 0; round < 201; round++) await call(1)
  vi.runAllTimers()
  expect(trace.take().stalls).toMatchObject([{ ms: 200, functions: [{ count: 200 }] }])
})

test('a freeze that goes on in a microtask is one stall', async () => {
  const { trace, call } = start()
  await call(140)
  await call(140)
  await microtasks()
  expect(trace.take().stalls).toMatchObject([{ ms: 280, functions: [{ count: 2 }] }])
})

test('forgotten calls are not counted, and the function is counted again afterwards', () => {
  const { trace, call } = start()
  call(1)
  trace.forget()
  call(1)
  expect(trace.take()).toMatchObject({ calls: [{ id: 3 }], ran: [{ count: 1 }] })
})

test('scripts that loaded are reported again after forgetting, even if their batch had been taken', () => {
  const { trace, hooks } = start()
  hooks.loaded('script')
  trace.take()
  trace.forget()
  expect(trace.take().loaded).toEqual(['script'])
})

test('the task of a tap includes the microtasks that follow it', async () => {
  const { trace, call, idle } = start({ event: new Event('click') })
  call(100)
  await microtasks()
  idle(5)
  call(100)
  vi.runAllTimers()
  expect(trace.take().stalls).toMatchObject([{ ms: 205, functions: [{ count: 2 }] }])
})

test('an uncaught error is given to the call that threw it, though it is reported after the microtasks', async () => {
  const { trace, call } = start()
  await call(0, { throws: true })
  trace.explain(new Error('late'))
  expect(trace.take().calls).toMatchObject([{ threw: '[Error: late]' }])
})
