/** The operations that make pictures, bound to the browser code that draws them. */
import { casefileDrawnBy } from '../../relay/operations/casefile.ts'
import { screenDrawnBy } from '../../relay/operations/screen.ts'
import { withClosingSteps } from '../source/closing.ts'
import { drawMoments } from './pictures.ts'

export const screen = screenDrawnBy(drawMoments)
export const casefile = withClosingSteps(casefileDrawnBy(drawMoments))
