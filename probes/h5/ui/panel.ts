import type { CardModel } from '../../core/card.ts'
import type { TextKey } from '../../core/card-text.ts'
import { type Card, PHASE_RESULTS, type Result } from '../../core/wire.ts'
import { BUTTON, type Child, element, fill, type Theme } from './dom.ts'

export interface PanelOptions {
  model: CardModel
  text(key: TextKey): string
  theme: Theme
  /** Outlives each drawing of the panel, so that a half-written note is not lost. */
  note: HTMLTextAreaElement
  attach(file: Blob): Promise<void>
}

/** The contents of the open card. */
export function drawPanel({ model, text, theme, note, attach }: PanelOptions): Child[] {
  const { card, started, sending, receipt, paused, link } = model.state
  const soft = `color:${theme.soft};font-size:13px;`
  const solid = `flex:1;min-height:46px;padding:4px 8px;border-radius:10px;font-weight:600;border:1px solid ${theme.line};background:${theme.well};color:${theme.ink};`
  const primary = `${solid}border:0;background:${theme.accent};color:${theme.paper};`
  const plain = `min-height:40px;padding:0 4px;border:0;background:none;font-size:14px;color:${theme.accent};`

  function button(key: TextKey, style: string, attribute: string, onTap: () => void): HTMLElement {
    const node = element('button', BUTTON + style, [text(key)], {
      type: 'button',
      [`data-${attribute}`]: key,
    })
    node.onclick = onTap
    return node
  }

  function row(children: Child[], style = 'margin-top:8px'): HTMLElement {
    // Flex `gap` is too new for the phones that need debugging most.
    const spaced = children.reduce<Child[]>(
      (all, child) => all.concat(all.length > 0 && element('span', 'width:8px'), child),
      [],
    )
    return element('div', `display:flex;justify-content:space-between;align-items:center;${style}`, spaced)
  }

  function takeNote(): string | undefined {
    const written = note.value.trim()
    note.value = ''
    return written || undefined
  }

  function answerButton(result: Result, style: string): HTMLElement {
    return button(result, style, 'result', () => {
      if (result !== 'inconclusive' || note.value.trim()) return model.answer(result, takeNote())
      note.placeholder = text('noteNeeded')
      note.style.borderColor = theme.bad
      note.focus()
    })
  }

  function checkpoint({ title, reason, steps, phase }: Card): Child[] {
    return [
      element('div', 'font-size:17px;font-weight:700;line-height:1.3', [title], {
        role: 'heading',
        'aria-level': '2',
      }),
      reason && element('div', `${soft}margin-top:4px`, [reason]),
      element(
        'ol',
        'margin:8px 0 0;padding-left:22px',
        steps.map((step) => element('li', 'margin:4px 0', [step])),
      ),
      !started && row([button('start', primary, 'action', model.start)], 'margin-top:12px'),
      !started && element('div', `${soft}margin-top:6px;text-align:center`, [text('startHint')]),
      element('div', `margin-top:12px;padding-top:10px;border-top:1px solid ${theme.line};font-weight:600`, [
        text('question'),
      ]),
      row(PHASE_RESULTS[phase].map((result) => answerButton(result, started ? primary : solid))),
      note,
      row([answerButton('inconclusive', plain), answerButton('autopilot', plain)], ''),
    ]
  }

  function attachment(): HTMLElement {
    const picker = element('input', 'display:none', [], { type: 'file', accept: 'image/*' })
    const label = button('attach', plain, 'action', () => picker.click())
    const say = (key: TextKey): unknown => fill(label, [text(key)])
    picker.onchange = () => {
      const file = picker.files?.[0]
      if (!file) return
      say('sending')
      attach(file).then(
        () => say('attached'),
        () => say('attachFailed'),
      )
      picker.value = ''
    }
    return element('span', '', [label, picker])
  }

  const close = button(
    'close',
    `${plain}width:40px;margin:-12px -12px -6px 0;font-size:22px;color:${theme.soft}`,
    'action',
    model.toggle,
  )
  close.setAttribute('aria-label', text('close'))
  const status = receipt || (sending && (link === 'offline' ? 'sendingOffline' : 'sending'))
  const heading = row(
    [
      element('span', soft, [`Tapline${card && !status ? ` · ${text(card.phase)}` : ''}`]),
      fill(close, ['×']),
    ],
    'margin-bottom:4px',
  )
  if (status) {
    const style = `font-size:17px;font-weight:600;padding-bottom:8px;color:${status === 'here' ? theme.good : theme.ink}`
    return [heading, element('div', style, [status === 'here' && '✓ ', text(status)], { role: 'status' })]
  }

  // Under 16px, iOS zooms the page when the field is tapped.
  note.style.cssText = `box-sizing:border-box;display:block;width:100%;height:42px;margin:8px 0 0;padding:9px 10px;font:inherit;font-size:16px;resize:none;border-radius:10px;border:1px solid ${theme.line};background:none;color:inherit`
  note.placeholder = text('note')
  note.setAttribute('aria-label', text('note'))
  const idle = (): Child[] => [
    element('div', 'font-size:17px;font-weight:700', [text('idle')]),
    note,
    row([button('report', primary, 'action', () => model.report(takeNote()))], 'margin:8px 0 12px'),
  ]
  return [
    heading,
    ...(card ? checkpoint(card) : idle()),
    element('div', `${soft}font-size:12px;padding-top:8px;border-top:1px solid ${theme.line}`, [
      text('recorded'),
    ]),
    row(
      [button(paused ? 'unpause' : 'pause', plain, 'action', () => model.setPaused(!paused)), attachment()],
      '',
    ),
  ]
}
