/** The entry of `look.js`, which probes of the first release load. They have no kernel, so this supplies a minimal one. */
import { answerCommands, refuseIfPaused, runCommand } from '../../core/commands.ts'
import type { CommandHandlers, Kernel } from '../../core/kernel.ts'
import type { Card, Command } from '../../core/wire.ts'
import { decodeImage, encodeImage } from '../dom/images.ts'
import { type Post, uploadImage } from '../transport.ts'
import { LOOK_COMMANDS } from './commands.ts'
import { watchElements } from './watch.ts'

type OldMethods = Pick<Kernel, 'guard' | 'record' | 'emit' | 'onView' | 'onFlush' | 'clock'>
type OldProbe = Partial<OldMethods> &
  Pick<Kernel, 'capture'> & { card: { state: { paused: boolean; card?: Card } } }

/** That release's `probe.js` shortened these names, and its `tapline/h5` did not. */
interface ShortenedProbe {
  s: Kernel['guard']
  V: Kernel['record']
  f: Kernel['emit']
  ue: Kernel['onView']
  c: Kernel['onFlush']
  u: { d: Kernel['clock']['after'] }
}

function methodsOf(probe: OldProbe) {
  if (probe.guard) return probe as OldMethods
  const { s, V, f, ue, c, u } = probe as unknown as ShortenedProbe
  return { guard: s, record: V, emit: f, onView: ue, onFlush: c, clock: { after: u.d } }
}

/** Probes of that release send a chosen image at once, separately from any answer. */
async function attachImage(kernel: Pick<Kernel, 'emit' | 'upload'>, picker: HTMLInputElement): Promise<void> {
  const chosen = picker.files?.[0] as File
  // Reset the picker, so that the same file can be chosen again.
  picker.value = ''
  const picture = await decodeImage(chosen)
  const file = await kernel.upload(await encodeImage(picture, picture.width, picture.height))
  kernel.emit('card', 'screenshot', { id: null, file })
}

/** The names of this function, and of the two methods that it returns, are the ones that those probes call. */
function look(probe: OldProbe, post: Post) {
  const kernel = {
    ...methodsOf(probe),
    capture: probe.capture,
    isPaused: () => probe.card.state.paused,
    currentCard: () => probe.card.state.card,
    upload: (image: object) => uploadImage(post, image),
  }
  const handlers: CommandHandlers<typeof kernel> = {
    ...LOOK_COMMANDS,
    reload() {
      kernel.clock.after(0, () => location.reload())
      return {}
    },
  }
  watchElements(kernel)
  return {
    obey: answerCommands(kernel, (command: Command) => {
      refuseIfPaused(kernel)
      return runCommand(handlers, command, kernel)
    }),
    attach: (picker: HTMLInputElement) => attachImage(kernel, picker),
  }
}

Object.assign(document.currentScript as object, { look })
