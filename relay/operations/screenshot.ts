import { join } from 'node:path'
import { filesFolder } from '../store/recordings.ts'
import { ask, onDevice } from './ask-device.ts'
import { writerOperation } from './operation.ts'

export const screenshot = writerOperation({
  name: 'screenshot',
  input: onDevice,
  async write({ device }, context) {
    const line = await ask(context, { name: 'screenshot' }, device)
    return {
      seq: line.seq,
      device: line.device,
      file: join(filesFolder(context.recording), String(line.data.file)),
      drawn: true,
    }
  },
  render: ({ file }) =>
    `${file}\nDrawn from the page, not captured from the screen: it lacks the keyboard, the browser’s bars and rendering faults. The person can attach a real one from the card.`,
})
