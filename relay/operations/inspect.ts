import type { Json } from '../../probes/core/wire.ts'
import { fieldsOf } from '../model/base/json.ts'
import { inspectReply } from '../model/inspection.ts'
import { renderInspection } from '../text/inspection.ts'
import { pageDataText } from '../text/page-data.ts'
import { ask, onDevice } from './ask-device.ts'
import { argument } from './fields.ts'
import { text } from './inputs.ts'
import { writerOperation } from './operation.ts'

/**
 * Unwraps a value that the probe sent nested under the keys of its path.
 * Masking may have replaced a whole subtree with one string.
 */
function valueWithin(within: Json | undefined, path: string): Json | undefined {
  const inward = (value: Json | undefined): Json | undefined =>
    typeof value === 'string' ? value : (Object.values(fieldsOf(value))[0] as Json | undefined)
  return (path.match(/[^.[\]]+/g) ?? []).reduce(inward, within)
}

export const inspect = writerOperation({
  name: 'inspect',
  input: onDevice.extend({
    selector: argument('a CSS selector; in a mini program page, data or data.<path>', text(500)),
  }),
  async write({ device, selector }, context) {
    const line = await ask(context, { name: 'inspect', selector }, device)
    const { page, value, within } = line.data
    if (page !== undefined)
      return { seq: line.seq, device: line.device, page, value: value ?? valueWithin(within, selector) }
    const reply = inspectReply.parse(line.data)
    // Only a relay needs the code that reads sources, so the other commands do not load it.
    const { addSources } = await import('./inspect-sources.ts')
    await addSources(reply, line.at, context)
    const { scripts: _scripts, loadedMsAgo: _loadedMsAgo, ...found } = reply
    const { count, viewport } = line.data
    return { seq: line.seq, device: line.device, count: Number(count), viewport, ...found }
  },
  render: (inspection, { selector }) =>
    inspection.page === undefined
      ? renderInspection(inspection, selector)
      : pageDataText(inspection, selector),
})
