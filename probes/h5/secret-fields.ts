import type { Kernel } from '../core/kernel.ts'
import type { TypedSecrets } from '../core/typed-secrets.ts'
import { targetOf } from './dom/elements.ts'
import { listen } from './dom/rewrites.ts'
import { type SecretField, secretFieldOf } from './dom/secret-fields.ts'
import { storage } from './storage.ts'

const NAMES_KEY = 'tapline:secret-fields'

/** A field stays secret after "show password" has changed its type. */
const secretFields = new WeakMap<Element, SecretField>()

export function isSecretField(field: Element): boolean {
  return secretFields.has(field)
}

/** Passes on what is typed into secret fields, before the app's own listeners can log it. */
export function watchSecretFields(kernel: Kernel, secrets: TypedSecrets): void {
  // A form that is submitted by GET puts its fields into the next page's URL. So the secret fields' names,
  // but not their values, are stored for that page.
  const names = new Set((storage.read(NAMES_KEY) || '').split('\n'))
  for (const pair of location.search.slice(1).split('&')) {
    const [name = '', value = ''] = pair.split('=').map(decodeFormText)
    // The field's kind is unknown here, so treat it as a CVC, the kind that allows the shortest value.
    if (name && names.has(name)) secrets.type(name, 'cvc', value, () => false)
  }

  listen(kernel, window, 'focusin input change focusout', (event) => {
    const field = targetOf(event) as HTMLInputElement | undefined
    const secret = field && (secretFieldOf(field) || secretFields.get(field))
    if (!field || !secret) return
    secretFields.set(field, secret)
    const { kind, boxes } = secret
    const isEntering = (): boolean =>
      field.matches(':focus') || (boxes.length > 1 && boxes.some((box) => box.isConnected && !!box.value))
    secrets.type(boxes[0], kind, boxes.map((box) => box.value).join(''), isEntering)
    if (field.form?.getAttribute('method')?.toLowerCase() === 'post' || !field.form || names.has(field.name))
      return
    storage.write(NAMES_KEY, Array.from(names.add(field.name)).join('\n'))
  })
}

/** An old browser has no `URLSearchParams`. */
function decodeFormText(text: string): string {
  try {
    return decodeURIComponent(text.replace(/\+/g, ' '))
  } catch {
    return text
  }
}
