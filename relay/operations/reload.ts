import { ask, onDevice } from './ask-device.ts'
import { writerOperation } from './operation.ts'

export const reload = writerOperation({
  name: 'reload',
  input: onDevice,
  async write({ device }, context) {
    const line = await ask(context, { name: 'reload' }, device)
    return { seq: line.seq, device: line.device }
  },
  render: ({ seq }) => `The page is reloading. Next: tapline await --device --since ${seq}`,
})
