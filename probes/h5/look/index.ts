/** The entry of `look.js`, which the probe loads only when it is first asked to look at the page. */
import type { Probe } from '../../core/probe.ts'
import { parseJson } from '../../core/text.ts'
import type { Command } from '../../core/wire.ts'
import type { Post } from '../transport.ts'
import { drawScreen, shrinkImage } from './images.ts'
import { inspect } from './inspect.ts'
import { watchElements } from './watch.ts'

export interface Look {
  /** Carries out, and replies to, each command that it has not met before. */
  obey(commands: Command[], go: (path: string) => void): void
  /** Sends the image that the person chose. */
  attach(picker: HTMLInputElement): Promise<void>
}

export type StartLook = (probe: Probe, post: Post) => Look

const look: StartLook = (probe, post) => {
  const upload = (image: Blob): Promise<{ file: string }> =>
    new Promise((resolve, reject) =>
      post('/file', image, (text) => {
        const file = parseJson<{ file: string }>(text)?.file
        return file ? resolve({ file }) : reject(new Error('The image could not be sent'))
      }),
    )

  async function run({ name, selector = '' }: Command): Promise<object> {
    if (probe.card.state.paused) throw new Error('The person has paused recording')
    if (name === 'reload') return {}
    return name === 'inspect' ? inspect(selector) : upload(await drawScreen())
  }

  const done = new Set<string>()
  watchElements(probe)
  return {
    obey(commands, go) {
      for (const command of commands) {
        const { id, name } = command
        if (done.has(id)) continue
        done.add(id)
        const reply = (result: object): void =>
          probe.emit('card', name, probe.capture(Object.assign({ id }, result)))
        run(command).then(
          (result) => {
            reply(result)
            if (name === 'reload') go('')
          },
          (error) => reply({ error: String(error?.message || error) }),
        )
      }
    },
    async attach(picker) {
      const image = picker.files?.[0] as File
      // So that the same file can be chosen again.
      picker.value = ''
      const { file } = await upload(await shrinkImage(image))
      probe.emit('card', 'screenshot', { id: null, file })
    },
  }
}

// Handed over on the script element, which leaves no name in the app's global scope.
Object.assign(document.currentScript as object, { look })
