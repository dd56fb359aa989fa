import type { Access } from '../../core/stored/log.ts'
import type { TextArea } from './areas.ts'
import type { StoredContext } from './context.ts'
import { areaOf, cookiesIn, splitCookie, TEXT_AREAS, type TextItems, textItemsOf } from './text-areas.ts'
import type { Use } from './watch.ts'

/** Follows `localStorage`, `sessionStorage` and cookies. */
export interface TextUses {
  /** Records a call that has returned or thrown. `isLive` means that the call has only just ended. */
  take(use: Use, isLive: boolean): void
  /** Finds changes that were made without an observed call: by `localStorage.x = 1`, by the server or by another tab. */
  compare(): void
  /** Takes the stored data as the new baseline, without recording any change. */
  forget(): void
}

const REFUSED = 'it threw, as when the store is full'

export function followTextUses(
  context: StoredContext,
  log: (access: Access) => void,
  start: TextItems,
): TextUses {
  const written = new Set<string>()
  let known = start

  function access(
    name: Access['name'],
    area: TextArea,
    key: string,
    value: string | undefined,
    more: Omit<Access, 'name' | 'item'>,
  ): void {
    const item = { area, key, bytes: value?.length || 0, ...(value !== undefined && { value }) }
    log({ name, item, ...more })
  }

  function change(
    area: TextArea,
    key: string,
    value: string | undefined,
    more: Omit<Access, 'name' | 'item'>,
  ): void {
    if (value === undefined) known[area]?.delete(key)
    else {
      known[area]?.set(key, value)
      context.mask.noteTyped(key, value)
    }
    access(value === undefined ? 'remove' : 'write', area, key, value, more)
  }

  function takeRead(area: TextArea, key: string, value: string | undefined, { t, stack }: Use): void {
    const old = (value !== undefined && !written.has(`${area} ${key}`)) || undefined
    access('read', area, key, value, { t, stack, details: { old } })
  }

  function takeCookie(use: Use, isLive: boolean): void {
    const { method, args, result, t, stack } = use
    if (method === 'get') {
      cookiesIn(String(result || '')).forEach((value, name) => void takeRead('cookie', name, value, use))
      return
    }
    const [pair = '', ...rest] = String(args[0]).split(';')
    const [name, value] = splitCookie(pair)
    const attributes = context.kernel.masker.text(rest.join(';').trim().slice(0, 200))
    const expires = /expires=([^;]*)/i.exec(attributes)?.[1]
    const isRemoval = /max-age=(0|-)/i.test(attributes) || (!!expires && new Date(expires).getTime() <= t)
    const more = { t, stack, details: { attributes } }
    written.add(`cookie ${name}`)
    const path = /(?:^|;) *path=(\/[^;]*)/i.exec(attributes)?.[1]?.trim() || '/'
    if (!location.pathname.startsWith(path)) {
      // This page cannot read that cookie back, so it is not added to the known values.
      access(isRemoval ? 'remove' : 'write', 'cookie', name, isRemoval ? undefined : value, more)
      return
    }
    // A browser rejects a cookie silently, so read it back.
    if (isLive && !isRemoval && !`; ${document.cookie};`.includes(`; ${name}${name && '='}${value};`)) {
      const failed = 'this page cannot read it back'
      access('write', 'cookie', name, value, { ...more, details: { attributes, failed } })
    } else change('cookie', name, isRemoval ? undefined : value, more)
  }

  return {
    take(use, isLive) {
      const { method, receiver, args, result, t, stack } = use
      const hasReturned = 'result' in use
      if (receiver === document && hasReturned) takeCookie(use, isLive)
      const area = areaOf(receiver)
      if (!area) return
      const key = String(args[0])
      const more = { t, stack }
      if (!hasReturned) {
        if (method === 'setItem' && args.length > 1)
          access('write', area, key, String(args[1]), { ...more, details: { failed: REFUSED } })
      } else if (method === 'getItem') takeRead(area, key, (result as string | null) ?? undefined, use)
      else if (method === 'clear') {
        known[area]?.clear()
        access('clear', area, '', undefined, more)
      } else {
        written.add(`${area} ${key}`)
        change(area, key, method === 'setItem' ? String(args[1]) : undefined, more)
      }
    },
    compare() {
      const now = textItemsOf(context.readAreas())
      const more = { t: context.kernel.clock.now(), details: { found: true } }
      for (const area of TEXT_AREAS) {
        known[area]?.forEach((_value, key) => {
          if (now[area]?.has(key) === false) change(area, key, undefined, more)
        })
        now[area]?.forEach((value, key) => {
          if (known[area]?.get(key) !== value) change(area, key, value, more)
        })
      }
    },
    forget() {
      known = textItemsOf(context.readAreas())
    },
  }
}
