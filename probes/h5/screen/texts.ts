import type { Kernel } from '../../core/kernel.ts'
import type { ScreenItem, ScreenTexts } from '../../core/screen-wire.ts'
import type { Json } from '../../core/wire.ts'

const CHUNK_MS = 2000

/** Keeps each state of the visible text, for `tapline screen`. */
export function keepTexts(kernel: Kernel): { add(screen: ScreenItem[], t: number): void; send(): void } {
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
        ({ states, items: items.map(([role, text]) => [role, kernel.masker.text(text)]) }) as unknown as Json,
    })
  }

  function indexOf(item: ScreenItem): number {
    const key = item.join('\n')
    if (!indexes.has(key)) indexes.set(key, texts.items.push(item) - 1)
    return indexes.get(key) as number
  }

  return {
    send,
    add(screen, t) {
      const key = `${screen.length} ${screen.join('\n')}`
      if (key === lastKey) return
      lastKey = key
      if (texts.states.length === 0) {
        began = t
        kernel.clock.after(CHUNK_MS, kernel.guard(send))
      }
      texts.states.push({ ms: t - began, shown: screen.map(indexOf) })
    },
  }
}
