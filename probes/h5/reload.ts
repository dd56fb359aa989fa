import type { ProbeModule } from '../core/kernel.ts'

/** Loads a page when the relay or a new checkpoint asks for it. */
export const reloadModule: ProbeModule = {
  commands: {
    reload(_command, { clock }) {
      // Leave only after the reply has been queued.
      clock.after(0, () => goTo(''))
      return {}
    },
  },
  start(kernel) {
    kernel.onView(({ card }, isNewCard) => {
      if (isNewCard && card?.go !== undefined) goTo(card.go)
    })
  },
}

/** Loads `path`, or with '' the same page again. Always with GET: `location.reload()` would repeat a form's POST. */
export function goTo(path: string): void {
  const target = path ? location.origin + path : location.href
  const page = location.href.split('#')[0] as string
  if (target.split('#')[0] !== page) {
    location.href = target
    return
  }
  // Going to a fragment of the current URL does not reload,
  // so first change the URL harmlessly with a trailing `?` or `&`.
  if (target !== page) history.replaceState(history.state, '', page + (page.includes('?') ? '&' : '?'))
  location.replace(target)
}
