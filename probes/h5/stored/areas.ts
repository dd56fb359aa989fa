export type TextArea = 'localStorage' | 'sessionStorage' | 'cookie'
export type Pair = [key: string, value: string]

/** The stored items, including Tapline's own. An area that the browser blocks is missing. */
export interface RawAreas {
  localStorage?: Pair[]
  sessionStorage?: Pair[]
  cookie?: string
}

/**
 * Returns a function that reads the three synchronous areas.
 * It uses the original methods, so later patches do not see it.
 */
export function createAreaReader(): () => RawAreas {
  const { getItem, key } = Storage.prototype
  // Avoid `Object.keys`, which misses an item called `key` or `length`.
  const pairsOf = (area: Storage): Pair[] =>
    Array.from({ length: area.length }, (_, index) => {
      const name = key.call(area, index) as string
      return [name, getItem.call(area, name) as string]
    })

  return () => {
    const raw: RawAreas = {}
    for (const name of ['localStorage', 'sessionStorage', 'cookie'] as const) {
      try {
        if (name === 'cookie') raw[name] = document.cookie
        else raw[name] = pairsOf(window[name])
      } catch {
        // The browser blocks this area.
      }
    }
    return raw
  }
}
