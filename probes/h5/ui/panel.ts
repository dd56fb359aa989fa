import { type CardButton, type CardPart, RECEIPT_MS, viewCard } from '../../core/card-view.ts'
import { doNothing } from '../../core/text.ts'
import { createAddressField } from './address-field.ts'
import { createAttachments } from './attachments.ts'
import type { CardHost } from './card-host.ts'
import { createDrafts } from './draft.ts'
import { type Child, currentTheme, element, fill, surface, textButton } from './nodes.ts'
import { createNote } from './note.ts'
import { type Look, panelStyles } from './styles.ts'

const STYLE =
  'box-sizing:border-box;position:relative;margin:0 0 8px;padding:0 16px;border-radius:18px;overflow:auto;overscroll-behavior:contain;overflow-wrap:break-word;'
const HEADER_PX = 44

/** The card. */
export interface Panel {
  node: HTMLElement
  picker: HTMLElement
  /** Does nothing if the content is unchanged, unless `isForced` is set. */
  draw(isForced?: boolean): void
}

/** `place` gives the card its size on the screen. */
export function createPanel(running: CardHost, place: () => void): Panel {
  const { card: model, clock, guard } = running.probe
  const node = element('div', '', [], { role: 'dialog', 'aria-label': 'Tapline' })
  const drafts = createDrafts(running)
  const note = createNote(drafts)
  const attachments = createAttachments(
    model,
    drafts,
    guard(() => draw(true)),
  )
  const drawAddressField = createAddressField(running)
  let drawn = ''
  let drawnTask = ''
  let cancelFold = doNothing

  function drawButton({ name, text, look, isResult, press }: CardButton, { styles }: Look): HTMLElement {
    const attributes = { [isResult ? 'data-result' : 'data-action']: name }
    return textButton(text, styles[look], attributes, () => attachments.whenReady(press))
  }

  function drawPart(part: CardPart, look: Look): Child {
    const { styles, theme } = look
    switch (part.type) {
      case 'heading':
        return element('h2', styles.heading, [part.text])
      case 'hint':
        return element('div', styles.hint, [part.text])
      case 'question':
        return element('div', `${styles.ruleAbove}font-weight:600`, [part.text], { 'data-question': '' })
      case 'status': {
        const style = `${styles.heading}color:${part.isReceived ? theme.good : theme.ink}`
        return element('div', style, [part.text], { role: 'status' })
      }
      case 'steps': {
        const steps = part.steps.map((step) => element('li', '', [step]))
        return element('ol', 'margin:0 0 8px;padding:0 0 0 22px', steps)
      }
      case 'buttons': {
        // Plain buttons are tall enough to need no margin.
        const isPlain = part.buttons.every((button) => button.look === 'plain')
        return row(isPlain ? '' : 'margin:8px 0', ...part.buttons.map((button) => drawButton(button, look)))
      }
      case 'note':
        return element('div', '', [note.draw(look, part.placeholder), attachments.drawPreviews(look)])
      case 'privacy':
        return element('div', '', [
          element('div', `${styles.hint}${styles.ruleAbove}margin:0`, [part.text]),
          row('', drawButton(part.pause, look), attachments.drawButton(look)),
        ])
    }
  }

  function drawContents(look: Look): Child[] {
    const { words, styles, theme } = look
    const { label, parts } = viewCard(model, note.field(look))
    const close = textButton(
      words.close,
      `${styles.plain}min-width:44px`,
      { 'data-action': 'close' },
      model.toggle,
    )
    const headerStyle = `align-items:center;position:sticky;top:0;background:${theme.paper}`
    const header = row(headerStyle, element('div', `${styles.hint}margin:0`, [label]), close)
    const body = parts.map((part) => drawPart(part, look))
    if (parts.some(({ type }) => type === 'note')) return [header, drawAddressField(look), ...body]
    const { sending, receipt } = model.state
    const late =
      sending || receipt === 'here' ? [attachments.drawPreviews(look), attachments.drawButton(look)] : []
    return [header, ...body, drawAddressField(look), ...late]
  }

  /** Scroll to the question if the person has tapped Start, since they have come back to answer. */
  function firstScrollTop(): number {
    const question = model.state.started && node.querySelector<HTMLElement>('[data-question]')
    return question ? question.offsetTop - HEADER_PX : 0
  }

  function draw(isForced?: boolean): void {
    const { link, hasEnded, paused, card, words, open, started, sending, receipt, consent } = model.state
    const theme = currentTheme()
    const isOpen = !!words && !!open
    const task = JSON.stringify({ isOpen, card, started, sending, receipt, consent })
    // Redrawing disturbs a note that is being written, so redraw only if something visible has changed.
    const showing = JSON.stringify({ task, isOffline: link === 'offline', hasEnded, paused, theme })
    if (showing === drawn && !isForced) return
    const { scrollTop } = node
    const focused = node.querySelector<HTMLElement>('textarea:focus,input:focus')
    const isSameTask = task === drawnTask
    drawn = showing
    drawnTask = task

    node.style.cssText = `${STYLE}${surface(theme)}display:${isOpen ? 'block' : 'none'}`
    fill(node, isOpen ? drawContents({ words, theme, styles: panelStyles(theme) }) : [])
    place()
    note.fitText()
    if (isSameTask) focused?.focus()
    node.scrollTop = isSameTask ? scrollTop : firstScrollTop()

    cancelFold()
    const isDone = isOpen && receipt && !consent && !hasEnded && drafts.current().images.length === 0
    if (isDone) cancelFold = clock.after(RECEIPT_MS, model.toggle)
  }

  return { node, picker: attachments.picker, draw }
}

/** Uses a spacer, because the old phones that most need debugging lack flex `gap`. */
function row(style: string, first?: Child, second?: Child): HTMLElement {
  const gap = second && element('div', 'width:8px')
  return element('div', `display:flex;justify-content:space-between;${style}`, [first, gap, second])
}
