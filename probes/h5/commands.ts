import type { Probe } from '../core/probe.ts'
import { parseJson } from '../core/text.ts'
import type { Command } from '../core/wire.ts'
import type { Look } from './look/index.ts'
import type { Post } from './transport.ts'

interface CommandOptions {
  post: Post
  reportUrl(): string
  /** The nonce that the page's policy asks of scripts. */
  nonce: string | undefined
}

/** Carries out what the relay asks of this page. Returns a way to send an image that the person chose. */
export function obeyCommands(
  probe: Probe,
  { post, reportUrl, nonce }: CommandOptions,
): (file: Blob) => Promise<void> {
  const done = new Set<string>()
  let loaded: Promise<Look> | undefined

  function loadLook(): Promise<Look> {
    loaded =
      loaded ||
      new Promise((resolve, reject) => {
        const script: HTMLScriptElement & { look?: Look } = document.createElement('script')
        if (nonce) script.nonce = nonce
        script.onload = script.onerror = () => {
          script.remove()
          if (script.look) return resolve(script.look)
          loaded = undefined
          reject(new Error('The page would not load the script that looks at it'))
        }
        script.src = trustedUrl(`${reportUrl()}/look.js`)
        document.documentElement.appendChild(script)
      })
    return loaded
  }

  const upload = (image: Blob): Promise<{ file: string }> =>
    new Promise((resolve, reject) =>
      post('/file', image, (text) => {
        const reply = parseJson<{ file: string }>(text)
        return reply?.file ? resolve({ file: reply.file }) : reject(new Error('The image could not be sent'))
      }),
    )

  const reply = (name: string, id: string | null, result: object): void =>
    probe.emit('card', name, probe.capture(Object.assign({ id }, result)))

  function run({ name, selector = '' }: Command): Promise<object> {
    if (probe.card.state.paused) return Promise.reject(new Error('The person has paused recording'))
    if (name === 'reload') return Promise.resolve({})
    return loadLook().then((look) =>
      name === 'inspect' ? look.inspect(selector) : look.drawScreen().then(upload),
    )
  }

  probe.onView(({ card, commands = [] }, isNewCard) => {
    if (isNewCard && card?.go !== undefined) go(card.go)
    for (const command of commands) {
      const { id, name } = command
      if (done.has(id)) continue
      done.add(id)
      run(command).then(
        (result) => {
          reply(name, id, result)
          if (name === 'reload') go('')
        },
        (error) => reply(name, id, { error: String(error?.message || error) }),
      )
    }
  })

  return (file) =>
    loadLook()
      .then((look) => look.shrinkImage(file))
      .then(upload)
      .then((result) => reply('screenshot', null, result))
}

function go(path: string): void {
  const isSamePage = !path || path.split('#')[0] === location.pathname + location.search
  if (path) location.href = location.origin + path
  // A change of the fragment alone loads nothing.
  if (isSamePage) location.reload()
}

function trustedUrl(url: string): string {
  type Policy = { createScriptURL(url: string): string }
  const { trustedTypes } = window as { trustedTypes?: { createPolicy(name: string, rules: Policy): Policy } }
  try {
    return trustedTypes?.createPolicy('tapline', { createScriptURL: () => url }).createScriptURL(url) || url
  } catch {
    return url
  }
}
