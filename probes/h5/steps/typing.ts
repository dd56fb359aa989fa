import type { Kernel } from '../../core/kernel.ts'
import type { Edit, Span, Target } from '../../core/replay/steps.ts'
import { definedIn } from '../../web/defined-in.ts'
import { targetOf } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'
import { lengthOf, secretFieldOf } from '../dom/secret-fields.ts'
import { holdsTextFromPause, keepSecret, trackTypingInPauses, valueShownIn } from '../screen/private.ts'
import { isBlocked, note, signsOf } from './notes.ts'

type Field = HTMLInputElement

/** The edits of one field, until the person does something else. */
interface Run {
  field: Field
  target: Target
  t: number
  edits: Edit[]
  /** The field's value after each edit. */
  values: string[]
  size: number
  isSecret: boolean
}

const CHOICES =
  'select,[type=range],[type=color],[type=date],[type=time],[type=datetime-local],[type=month],[type=week]'
const NOT_TYPED = `${CHOICES},[type=checkbox],[type=radio],[type=file],[type=button],[type=submit]`
const ACTING_KEY = /^(Enter|Tab|Escape)$/
const EDITING_KEY = /^(.|Backspace|Delete|Arrow\w+|Home|End|Page\w+)$/
const KEYS: Record<string, string> = {
  deleteContentBackward: 'Backspace',
  deleteContentForward: 'Delete',
  insertLineBreak: 'Enter',
  insertParagraph: 'Enter',
}
const MAX_RUN_CHARACTERS = 200000
/** The probe's own stack frames: `isSentByApp`, the listener and its guard. */
const OWN_FRAMES = 3
const SHORTEST_SECRET = 3
/** Within this time a key's `beforeinput` has fired, and the app has moved the caret if it wants to. */
const KEY_MS = 60

/**
 * Records what is typed and chosen.
 * A run of edits is buffered until it ends, since only a whole secret can be recognised.
 */
export function recordTyping(kernel: Kernel): void {
  const { clock, deep, masker } = kernel
  const noteTyping = trackTypingInPauses(kernel)
  let run: Run | undefined
  /** The edit that the next `input` event completes. */
  let begun: Edit | undefined
  let lastKey: Edit | undefined
  /** Where the last edit left the caret, once that is known. */
  let caret: string | undefined
  let lengthBefore = 0
  let isRewriting = false

  function isHidden(field: Field): boolean {
    const isNamedAsSecret = masker.hidesField(field.getAttribute('name') || field.id, 'some-text')
    return isNamedAsSecret || valueShownIn(field, 'text') !== 'text'
  }

  function holdsSecret(text: string): boolean {
    return text.length >= SHORTEST_SECRET && masker.text(text) !== text
  }

  function endRun(): void {
    if (!run) return
    const { field, target, t, edits, values, size, isSecret } = run
    run = undefined
    const texts = edits.map(({ text }) => text)
    const isRecognised = values.concat(texts, texts.join('')).some(holdsSecret)
    // Later edits of this field are hidden too, since a partly deleted secret would no longer be recognised.
    if (isRecognised) keepSecret(field)
    if (isSecret || isRecognised) {
      note(kernel, 'secret', { target, ...formOf(field) }, t)
      return
    }
    const [data, body] = [definedIn({ target }), definedIn({ edits })]
    const ms = edits[edits.length - 1]?.ms
    deep.add({ kind: 'replay', name: 'typed', t, ms, data: () => data, body: () => body, bytes: size })
  }

  function add(field: Field, how: Edit['how'], text: string): Edit | undefined {
    if (run && (run.field !== field || run.size > MAX_RUN_CHARACTERS)) endRun()
    if (!deep.isRecording() || isBlocked(field)) return undefined
    const t = clock.now()
    const isFirst = !run
    run ||= { field, t, target: signsOf(kernel, field), edits: [], values: [], size: 0, isSecret: false }
    if (isHidden(field)) {
      run.isSecret = true
      // Text from a pause is hidden only while the field holds it.
      if (!holdsTextFromPause(field)) keepSecret(field)
    }
    if (run.isSecret) return undefined
    const selection = selectionIn(field)
    const hasMoved = isFirst ? !!field.value : caret !== undefined && caret !== String(selection)
    const edit: Edit = {
      how,
      text,
      ms: t - run.t,
      select: hasMoved && how !== 'fill' ? selection : undefined,
    }
    // An email or number field does not expose its caret, so edits to existing text are recorded as the whole value.
    if (isFirst) isRewriting = hasMoved && !selection
    run.edits.push(edit)
    run.size += text.length + 50
    caret = undefined
    clock.after(KEY_MS, () => {
      if (run?.edits[run.edits.length - 1] === edit) caret = String(selectionIn(field))
    })
    return edit
  }

  function onKey(event: KeyboardEvent, element: Element): void {
    const { key = '', ctrlKey, metaKey, shiftKey, isComposing, keyCode } = event
    const isActing = ACTING_KEY.test(key)
    if (isComposing || keyCode === 229 || !(isActing || EDITING_KEY.test(key))) return
    if (!isActing && isTypedIn(element)) {
      if (!ctrlKey && !metaKey)
        lastKey = add(element, 'key', shiftKey && key.length > 1 ? `Shift+${key}` : key)
      return
    }
    // Outside a field, a letter or a digit may be part of a PIN.
    // Keys on a list are covered by the choice that they lead to.
    if (isBlocked(element) || (!isActing && (/^\S$/.test(key) || element.matches(CHOICES)))) return
    endRun()
    const held = `${ctrlKey || metaKey ? 'ControlOrMeta+' : ''}${shiftKey ? 'Shift+' : ''}`
    const target = element.matches('body,html') ? undefined : signsOf(kernel, element)
    note(kernel, 'key', { key: held + key, target })
    lastKey = { how: 'key', text: key, ms: 0 }
  }

  function onBeforeInput({ inputType, data, dataTransfer }: InputEvent, field: Field): void {
    const key = KEYS[inputType]
    const text = key || data || dataTransfer?.getData('text/plain') || ''
    lengthBefore = textIn(field).length
    if (lastKey?.text === text) begun = lastKey
    else if (key) begun = add(field, 'key', key)
    else if (inputType === 'insertText') begun = add(field, 'text', text)
    else if (inputType === 'insertFromPaste') begun = add(field, 'paste', text)
    else if (inputType === 'insertCompositionText') begun = add(field, 'draft', text)
    // Safari ends a composition by deleting the draft and inserting the final text. That is recorded as `commit`.
    else if (/Composition/.test(inputType)) begun = { how: 'commit', text, ms: 0 }
    else begun = undefined
    lastKey = undefined
  }

  /** An edit that no key could repeat, such as autofill, autocorrect or undo, is recorded as the whole value. */
  function onInput(field: Field): void {
    const value = textIn(field)
    const edit = begun || add(field, 'fill', value)
    begun = undefined
    if (edit && run) {
      const isFirstDraft = edit.how === 'draft' && run.edits[run.edits.length - 2]?.how !== 'draft'
      // Android's keyboard can start composing on a word that is already in the field.
      isRewriting ||= isFirstDraft && value.length < lengthBefore + edit.text.length
      if (isRewriting) Object.assign(edit, { how: 'fill', text: value, select: undefined })
      run.values.push(value)
      run.size += value.length
    }
    noteTyping(field)
  }

  function onChoice(field: Field): void {
    if (!deep.isRecording() || isBlocked(field)) return
    endRun()
    const options = (field as Element as HTMLSelectElement).selectedOptions
    const values = options ? Array.from(options).map(({ value }) => value) : [field.value]
    const target = signsOf(kernel, field)
    if (isHidden(field) || values.some(holdsSecret)) note(kernel, 'secret', { target, kind: 'choice' })
    else note(kernel, 'chose', { target, values })
  }

  listen(kernel, window, 'keydown beforeinput input change compositionend', (event) => {
    const field = targetOf(event) as Field | undefined
    const { type, isTrusted } = event
    if (!field || (!isTrusted && (!/^(input|change)$/.test(type) || isSentByApp()))) return
    if (type === 'keydown') onKey(event as KeyboardEvent, field)
    else if (field.matches('[type=file]') && type === 'change' && !isBlocked(field)) note(kernel, 'file')
    else if (field.matches(CHOICES) && type === 'change') onChoice(field)
    else if (!isTypedIn(field)) return
    else if (type === 'beforeinput') onBeforeInput(event as InputEvent, field)
    else if (type === 'input') onInput(field)
    else if (type === 'compositionend' && !isRewriting) add(field, 'commit', (event as CompositionEvent).data)
  })
  listen(kernel, window, 'focusin touchstart pointerdown', () => {
    endRun()
    begun = undefined
    lastKey = undefined
  })
  kernel.onFlush(endRun)
  rememberPasswordFields(kernel)

  // The person may have started typing before this module loaded.
  const focused = document.activeElement as Field | null
  if (focused && isTypedIn(focused) && focused.value !== focused.defaultValue) onInput(focused)
}

/** "Show password" changes a field's type, and may do so before anything is typed. */
function rememberPasswordFields(kernel: Kernel): void {
  const keepAllIn = (root: Partial<ParentNode>): void =>
    Array.from(root.querySelectorAll?.('[type=password]') || []).forEach(keepSecret)
  const onChanges = (changes: MutationRecord[]): void => {
    for (const { target, oldValue } of changes) if (oldValue === 'password') keepSecret(target as Element)
  }
  keepAllIn(document)
  new MutationObserver(kernel.guard(onChanges)).observe(document, {
    subtree: true,
    attributes: true,
    attributeFilter: ['type'],
    attributeOldValue: true,
  })
  // The observer does not see into shadow roots.
  listen(kernel, window, 'focusin touchstart pointerdown', (event) => {
    for (const node of event.composedPath?.() || [])
      if ((node as ShadowRoot).host) keepAllIn(node as ShadowRoot)
  })
}

function isTypedIn(element: Element): element is Field {
  return (
    (element as HTMLElement).isContentEditable ||
    (element.matches('input,textarea') && !element.matches(NOT_TYPED))
  )
}

function textIn(field: Field): string {
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks count
  return field.isContentEditable ? field.innerText : field.value
}

function selectionIn({ selectionStart: from, selectionEnd: to }: Field): Span | undefined {
  return typeof from === 'number' && typeof to === 'number' ? [from, to] : undefined
}

/**
 * Describes the field, so that a replay can type a valid substitute.
 * It comes from the markup, and reveals nothing typed.
 */
function formOf(field: Field): object {
  return {
    kind: secretFieldOf(field)?.kind,
    isNumeric: field.matches('[inputmode=numeric],[type=tel],[type=number]'),
    isEmail: field.type === 'email',
    maxLength: lengthOf(field),
  }
}

/**
 * Whether the app's code dispatched the event.
 * A password manager also fills fields by script, but its frames have no web URL.
 */
function isSentByApp(): boolean {
  const frames = (new Error().stack || '').split('\n').filter((frame) => /https?:|webpack/.test(frame))
  return frames.length > OWN_FRAMES
}
