import type { CardModel } from '../../core/card.ts'
import type { Words } from '../../core/card-text.ts'
import { type Card, PHASE_RESULTS, type Result } from '../../core/wire.ts'
import type { Look } from '../look/index.ts'
import { BORDER, BUTTON, type Child, element, fill, type Theme, WELL } from './dom.ts'

/** Adds to the card, with the card's own parts. */
export type Extension = (parts: {
  words: Words
  theme: Theme
  styles: { field: string; solid: string }
  button(key: keyof Words, style: string, onTap: () => void): HTMLElement
}) => Child

interface PanelOptions {
  cardModel: CardModel
  words: Words
  theme: Theme
  /** Outlives each drawing of the panel, so that a half-written note is not lost. */
  note: HTMLTextAreaElement
  loadLook(): Promise<Look>
  extension: Extension | undefined
}

const HEADING = 'font-size:17px;font-weight:600;margin:0 0 8px;'

/** The contents of the open card. */
export function drawPanel({
  cardModel: model,
  words,
  theme,
  note,
  loadLook,
  extension,
}: PanelOptions): Child[] {
  const { card, started, sending, receipt, paused, link } = model.state
  const soft = `margin:0 0 8px;font-size:13px;color:${theme.soft};`
  const rule = `padding:8px 0 0;border-top:${BORDER};`
  const boxed = `min-height:44px;padding:10px;border-radius:10px;border:${BORDER};color:inherit;background:`
  // Under 16px, iOS zooms the page when a field is tapped.
  const field = `${boxed}none;font:inherit;font-size:16px;display:block;width:100%;height:44px;margin:0;resize:none`
  const solid = `${boxed}${WELL};flex:1;font-weight:600;`
  const primary = `${solid}border:0;background:${theme.accent};color:${theme.paper};`
  const plain = `min-height:44px;padding:0;border:0;background:none;color:${theme.accent};`

  function button(
    key: keyof Words,
    style: string,
    onTap: () => void,
    attribute = 'data-action',
  ): HTMLElement {
    const node = element('button', BUTTON + style, [words[key]], { [attribute]: key })
    node.onclick = onTap
    return node
  }

  // Flex `gap` is too new for the phones that need debugging most.
  const row = (style: string, first: Child, second?: Child): HTMLElement =>
    element('div', `display:flex;justify-content:space-between;${style}`, [
      first,
      second && element('div', 'width:8px'),
      second,
    ])

  function takeNote(): string | undefined {
    const written = note.value.trim()
    note.value = ''
    return written || undefined
  }

  const answer = (result: Result, style = started ? primary : solid): HTMLElement =>
    button(
      result,
      style,
      () => {
        const written = takeNote()
        if (written || result !== 'inconclusive') return model.answer(result, written)
        note.placeholder = words.noteNeeded
        note.style.borderColor = theme.bad
        note.focus()
      },
      'data-result',
    )

  const checkpoint = ({ title, reason, steps, phase }: Card): Child[] => [
    element('h2', HEADING, [title]),
    reason && element('div', soft, [reason]),
    element(
      'ol',
      'margin:0 0 8px;padding:0 0 0 22px',
      steps.map((step) => element('li', '', [step])),
    ),
    !started && row('margin:0 0 8px', button('start', primary, model.start)),
    !started && element('div', soft, [words.startHint]),
    element('div', `${rule}font-weight:600`, [words.question]),
    row('margin:8px 0', answer(PHASE_RESULTS[phase][0]), answer(PHASE_RESULTS[phase][1])),
    note,
    row('', answer('inconclusive', plain), answer('autopilot', plain)),
  ]

  const picker = element('input', 'display:none', [], { type: 'file', accept: 'image/*' })
  const attach = button('attach', plain, () => picker.click())
  picker.onchange = () => {
    fill(attach, [words.sending])
    loadLook()
      .then((look) => look.attach(picker))
      .then(
        () => fill(attach, [words.attached]),
        () => fill(attach, [words.attachFailed]),
      )
  }

  note.style.cssText = `box-sizing:border-box;${field}`
  note.setAttribute('aria-label', words.note)
  note.placeholder = words.note
  const status = receipt || (sending && (link === 'offline' ? 'sendingOffline' : 'sending'))
  const top = [
    row(
      'align-items:center',
      element('div', `${soft}margin:0`, ['Tapline', card && !status && ` · ${words[card.phase]}`]),
      button('close', `${plain}min-width:44px`, model.toggle),
    ),
    extension && extension({ words, theme, button, styles: { field, solid } }),
  ]
  if (status) {
    const style = `${HEADING}padding:0 0 8px;color:${status === 'here' ? theme.good : theme.ink}`
    return top.concat(element('div', style, [words[status]], { role: 'status' }))
  }
  return top.concat(
    card
      ? checkpoint(card)
      : [
          element('h2', HEADING, [words.idle]),
          note,
          row(
            'margin:8px 0',
            button('report', primary, () => model.report(takeNote())),
          ),
        ],
    element('div', `${soft}${rule}margin:0`, [words.recorded, picker]),
    row(
      '',
      button(paused ? 'unpause' : 'pause', plain, () => model.setPaused(!paused)),
      attach,
    ),
  )
}
