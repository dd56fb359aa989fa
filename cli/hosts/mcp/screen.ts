import { builtPath } from '../../../relay/assets.ts'
import { TaplineError } from '../../../relay/errors.ts'
import { screenDrawnBy } from '../../../relay/operations/screen.ts'
import { drawMoments } from '../../browser/pictures.ts'
import { ownCommandText } from '../this-copy.ts'

/**
 * The server runs outside the agent's sandbox, so it loads no code from the project, which the agent can write to.
 * It draws only with a Playwright that is installed beside Tapline.
 */
export const screen = screenDrawnBy((moments) =>
  drawMoments(moments, builtPath('.')).catch((error) => {
    if (!(error instanceof TaplineError) || error.code !== 'no_playwright') throw error
    throw new TaplineError(
      'no_playwright',
      'There is no Playwright beside Tapline, and this server does not load the project’s.',
      `In your shell, run \`${ownCommandText()} screen ${moments[0]?.film.attempt} --image\`, and read the file that it names.`,
    )
  }),
)
