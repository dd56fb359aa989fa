import { builtPath } from '../../../relay/assets.ts'
import { TaplineError, UsageError } from '../../../relay/errors.ts'
import type { CallerOperation } from '../../../relay/operations/operation.ts'
import { type Seen, screenDrawnBy } from '../../../relay/operations/screen.ts'
import { words } from '../../../relay/plain.ts'
import { drawMoments } from '../../browser/pictures.ts'
import { ownCommandText } from '../this-copy.ts'

/**
 * The server runs outside the agent's sandbox, so it loads no code from the project, which the agent can write to.
 * It draws only with a Playwright that is installed beside Tapline.
 */
const drawnHere = screenDrawnBy((moments) => drawMoments(moments, builtPath('.')))
const input = drawnHere.input.partial({ id: true })
const LACKS_BROWSER = ['no_playwright', 'no_browser']

export const screen: CallerOperation<typeof input, Seen> = {
  name: drawnHere.name,
  input,
  async run({ id, at, image }, caller) {
    if (!id) throw new UsageError('no_attempt', 'A screen needs `attempt`.', 'Give one, such as a1.')
    try {
      return await drawnHere.run({ id, at, image }, caller)
    } catch (error) {
      if (!(error instanceof TaplineError) || !LACKS_BROWSER.includes(error.code)) throw error
      const command = words(ownCommandText(), 'screen', id, at !== undefined && `--at ${at}`, '--image')
      throw new TaplineError(
        error.code,
        'There is no Playwright with a browser beside Tapline, and this server does not load the project’s.',
        `In your shell, run \`${command}\`, and read the file that it names.`,
      )
    }
  },
  render: (seen, { id = seen.attempt, ...rest }) => drawnHere.render(seen, { id, ...rest }),
}
