import { afterEach, expect, test, vi } from 'vitest'
import { watchSilence } from './silent-page.ts'

afterEach(() => vi.useRealTimers())

function watched({ answersPings }) {
  vi.useFakeTimers()
  const onBlocked = vi.fn()
  const watch = watchSilence(() => answersPings && watch.ponged(), onBlocked)
  watch.heard()
  return { watch, onBlocked }
}

test('a page that misses its heartbeat is blocked only if its socket still answers', () => {
  for (const answersPings of [true, false]) {
    const { onBlocked } = watched({ answersPings })
    vi.advanceTimersByTime(11_500)
    expect(onBlocked).not.toHaveBeenCalled()
    vi.advanceTimersByTime(1000)
    expect(onBlocked.mock.calls.length > 0).toBe(answersPings)
  }
})

test('a page that was asked is found out sooner, unless it replies', () => {
  const { watch, onBlocked } = watched({ answersPings: true })
  watch.asked()
  vi.advanceTimersByTime(1500)
  watch.heard()
  watch.ponged()
  vi.advanceTimersByTime(5000)
  expect(onBlocked).not.toHaveBeenCalled()
  watch.asked()
  vi.advanceTimersByTime(2000)
  expect(onBlocked).toHaveBeenCalled()
})
