import { clip, compact, paragraph, plural, quote } from '../plain.ts'
import { ask, onDevice } from './ask-device.ts'
import { argument } from './fields.ts'
import { text } from './inputs.ts'
import { writerOperation } from './operation.ts'

export const inspect = writerOperation({
  name: 'inspect',
  input: onDevice.extend({ selector: argument('a CSS selector', text(500)) }),
  async write({ device, selector }, context) {
    const line = await ask(context, { name: 'inspect', selector }, device)
    const { count, viewport, elements = [] } = line.data
    return {
      seq: line.seq,
      device: line.device,
      count: Number(count),
      viewport,
      elements,
    }
  },
  render: ({ count, viewport, elements }, { selector }) =>
    paragraph(
      `${plural(count, 'element')} for ${quote(selector)}, in a viewport of ${clip(compact(viewport), 30)}${count > elements.length ? `. The first ${elements.length}:` : '.'}`,
      ...elements.map((element) => {
        const { selector: own, label, box, visibility, coveredBy, disabled, style } = element
        const state = `${visibility}${coveredBy ? ` by ${coveredBy}` : ''}${disabled ? ', disabled' : ''}`
        return `  ${clip(`${own} ${compact(label)}: ${state}, box ${compact(box)}`, 400)}\n    ${clip(compact(style, 700), 700)}`
      }),
    ),
})
