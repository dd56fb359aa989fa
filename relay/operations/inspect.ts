import { inspectReply } from '../model/inspection.ts'
import { renderInspection } from '../text/inspection.ts'
import { ask, onDevice } from './ask-device.ts'
import { argument } from './fields.ts'
import { text } from './inputs.ts'
import { writerOperation } from './operation.ts'

export const inspect = writerOperation({
  name: 'inspect',
  input: onDevice.extend({ selector: argument('a CSS selector', text(500)) }),
  async write({ device, selector }, context) {
    const line = await ask(context, { name: 'inspect', selector }, device)
    const reply = inspectReply.parse(line.data)
    // Only a relay needs the code that reads sources, so the other commands do not load it.
    const { addSources } = await import('./inspect-sources.ts')
    await addSources(reply, line.at, context)
    const { scripts: _scripts, loadedMsAgo: _loadedMsAgo, ...found } = reply
    const { count, viewport } = line.data
    return { seq: line.seq, device: line.device, count: Number(count), viewport, ...found }
  },
  render: (inspection, { selector }) => renderInspection(inspection, selector),
})
