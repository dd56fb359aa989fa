import type { CardModel } from '../../core/card.ts'
import { doNothing } from '../../core/text.ts'
import { ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '../../core/wire.ts'
import { decodeImage, encodeImage, fromBase64, toBase64 } from '../dom/images.ts'
import type { Drafts } from './draft.ts'
import { BORDER, type Child, element, textButton } from './nodes.ts'
import type { Look } from './styles.ts'

const PREVIEW_PX = 72

/** The person's screenshots. They stay on the phone until they are sent with an answer. */
export interface Attachments {
  /** The file input. It stays in the page, since the card may be redrawn or collapsed while the gallery is open. */
  picker: HTMLElement
  drawButton(look: Look): HTMLElement
  drawPreviews(look: Look): Child
  /** Runs `work` once every chosen image is in the draft, unless one of them could not be read. */
  whenReady(work: () => void): void
}

export function createAttachments(model: CardModel, drafts: Drafts, redraw: () => void): Attachments {
  const picker = element('input', 'display:none', [], { type: 'file', accept: 'image/*' })
  let reading: Promise<void> | undefined
  let problem: 'attachFailed' | 'attachFull' | undefined

  async function add(file: Blob): Promise<void> {
    const { subject } = drafts.current()
    try {
      // Re-encoding the image also drops its location and other metadata.
      const picture = await decodeImage(file)
      const image = await toBase64(
        await encodeImage(picture, picture.width, picture.height, ATTACHMENT_BYTES),
      )
      const draft = drafts.current()
      if (draft.subject === subject)
        drafts.change({ images: [...draft.images, image].slice(0, MAX_ATTACHMENTS) })
    } catch {
      problem = 'attachFailed'
    }
    reading = undefined
    if (!model.state.open) model.toggle()
    redraw()
  }

  function pick(): void {
    problem = drafts.current().images.length < MAX_ATTACHMENTS ? undefined : 'attachFull'
    picker.onchange = takeChosen
    if (!problem) picker.click()
    redraw()
  }

  function takeChosen(): void {
    const file = picker.files?.[0]
    // Reset the picker, so that the same file can be chosen again.
    picker.value = ''
    if (file) reading = add(file)
  }

  function setImages(images: string[]): void {
    problem = undefined
    drafts.change({ images })
    redraw()
  }

  function addToLastAnswer(): void {
    const { images } = drafts.current()
    drafts.change({ images: [] })
    model.attach({ images })
  }

  return {
    picker,
    whenReady(work) {
      if (reading) void reading.then(() => problem || work())
      else {
        problem = undefined
        work()
      }
    },
    drawButton: ({ words, styles }) =>
      textButton(words.attach, styles.plain, { 'data-action': 'attach' }, pick),
    drawPreviews({ words, styles }) {
      const { images } = drafts.current()
      const { card, sending } = model.state
      if (images.length === 0 && !problem) return undefined
      const previews = images.map((image, index) => {
        const remove = (): void => setImages(images.filter((_image, other) => other !== index))
        return element('div', 'margin:0 12px 0 0;text-align:center', [
          drawPreview(image, `${words.screenshot} ${index + 1}`),
          textButton(words.remove, `${styles.plain}min-width:44px`, { 'data-action': 'remove' }, remove),
        ])
      })
      const mayAddLater = images.length > 0 && (!card || sending) && drafts.hasJustAnswered()
      const laterStyle = `${styles.solid}width:100%`
      return element('div', 'margin:8px 0 0', [
        element('div', 'display:flex', previews),
        problem && element('div', styles.problem, [words[problem]], { role: 'alert' }),
        mayAddLater &&
          textButton(words.attachLate, laterStyle, { 'data-action': 'attachLate' }, addToLastAnswer),
      ])
    },
  }
}

/** Draws on a canvas, because the page's Content Security Policy may forbid an image from a `data:` or `blob:` URL. */
function drawPreview(image: string, label: string): HTMLElement {
  const size = `width:${PREVIEW_PX}px;height:${PREVIEW_PX}px;object-fit:contain`
  const style = `display:block;${size};border-radius:8px;border:${BORDER}`
  const canvas = element('canvas', style, [], { role: 'img', 'aria-label': label })
  decodeImage(fromBase64(image)).then((picture) => {
    const scale = (PREVIEW_PX * devicePixelRatio) / Math.max(picture.width, picture.height)
    canvas.width = picture.width * scale
    canvas.height = picture.height * scale
    canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height)
  }, doNothing)
  return canvas
}
