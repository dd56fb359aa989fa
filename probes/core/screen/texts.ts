import type { Kernel } from '../kernel.ts'
import type { ScreenItem, ScreenTexts } from '../screen-wire.ts'
import type { Json } from '../wire.ts'
import { maskShown } from './shown-secrets.ts'

export interface Texts {
  /** Returns false if the screen has not changed. */
  add(screen: ScreenItem[], t: number): boolean
  send(): void
  /** Makes `add` keep the next screen even if it has not changed. */
  forgetLast(): void
}

const CHUNK_MS = 2000

/** Keeps each state of the visible text, for `tapline screen`. */
export function keepTexts(kernel: Kernel): Texts {
  let indexes = new Map<string, number>()
  let texts: ScreenTexts = { items: [], states: [] }
  let began = 0
  let lastKey = ''

  function send(): void {
    const { items, states } = texts
    if (states.length === 0) return
    texts = { items: [], states: [] }
    indexes = new Map()
    kernel.deep.add({
      kind: 'film',
      name: 'text',
      t: began,
      bytes: items.reduce((sum, [, text]) => sum + text.length + 50, states.length * 500),
      data: () => ({ states: states.length }),
      body: () =>
        ({
          states,
          items: items.map(([role, text]) => [role, maskShown(kernel.masker, text)]),
        }) as unknown as Json,
    })
  }

  function indexOf(item: ScreenItem): number {
    const key = item.join('\n')
    if (!indexes.has(key)) indexes.set(key, texts.items.push(item) - 1)
    return indexes.get(key) as number
  }

  return {
    send,
    forgetLast() {
      lastKey = ''
    },
    add(screen, t) {
      const key = `${screen.length} ${screen.join('\n')}`
      if (key === lastKey) return false
      lastKey = key
      if (texts.states.length === 0) {
        began = t
        kernel.clock.after(CHUNK_MS, kernel.guard(send))
      }
      texts.states.push({ ms: t - began, shown: screen.map(indexOf) })
      return true
    },
  }
}
