import type { Probe } from '../core/probe.ts'
import type { Look, StartLook } from './look/index.ts'
import type { Post } from './transport.ts'

/** Where the relay is. A pasted probe's `url` can change. */
export interface Relay {
  url: string
  /** The nonce that the page's policy asks of scripts. */
  nonce?: string | undefined
}

/** Carries out what the relay asks of this page. Returns a way to get the code that is loaded on demand. */
export function obeyCommands(probe: Probe, post: Post, relay: Relay): () => Promise<Look> {
  let loaded: Promise<Look> | undefined

  function loadLook(): Promise<Look> {
    loaded ||= new Promise((resolve, reject) => {
      const script: HTMLScriptElement & { look?: StartLook } = document.createElement('script')
      script.nonce = relay.nonce || ''
      script.onload = script.onerror = () => {
        script.remove()
        if (script.look) return resolve(script.look(probe, post))
        loaded = undefined
        reject()
      }
      script.src = trustedUrl(`${relay.url}/look.js`)
      document.documentElement.appendChild(script)
    })
    return loaded
  }

  probe.onView(({ card, commands = [] }, isNewCard) => {
    if (card && isNewCard && card.go !== undefined) go(card.go)
    if (commands.length || (card && card.watch)) {
      loadLook().then(
        (look) => look.obey(commands, go),
        // Most likely the page's policy forbids it.
        () =>
          commands.forEach(
            ({ id, name }) => void probe.emit('card', name, { id, error: 'Could not load look.js' }),
          ),
      )
    }
  })
  return loadLook
}

function go(path: string): void {
  const isSamePage = !path || path.split('#')[0] === location.pathname + location.search
  if (path) location.href = location.origin + path
  // A change of the fragment alone loads nothing.
  if (isSamePage) location.reload()
}

function trustedUrl(url: string): string {
  type Policy = { createScriptURL(url: string): string }
  const { trustedTypes } = window as unknown as {
    trustedTypes: { createPolicy(name: string, rules: Policy): Policy }
  }
  try {
    return trustedTypes.createPolicy('tapline', { createScriptURL: () => url }).createScriptURL(url)
  } catch {
    return url
  }
}
