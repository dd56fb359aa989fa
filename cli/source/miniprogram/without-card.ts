import { plain, plural } from '../../../relay/plain.ts'
import type { NoCard, Skipped } from './project.ts'

const ASKED = 'There, checkpoints appear in the host’s own dialogs'
const PAGES_SHOWN = 3

const REASONS: Record<NoCard, string> = {
  missing: 'The list of pages names a file that does not exist, so there is nothing to do',
  independent:
    'An independent subpackage cannot use the main package’s components. There, checkpoints appear in the host’s own dialogs, unless the app was opened straight into the subpackage',
  nvue: `The card is not added to nvue or uvue pages. ${ASKED}`,
  'web-view': `A web view covers every other component. ${ASKED}`,
  easycom: `easycom’s scan is off in pages.json, so uni-app would not find the card. ${ASKED}`,
  template: `Tapline cannot read the template: it is missing, in Pug, or not text. ${ASKED}`,
  'taro-vue': `In Taro the card needs React. ${ASKED}`,
  export: `The page has no \`export default\` that can be wrapped, or has a decorator above it. ${ASKED}`,
}

/** One line for each reason. */
export function describeSkipped(skipped: Skipped[]): string[] {
  return Object.entries(REASONS).flatMap(([reason, text]) => {
    const pages = skipped.filter((one) => one.reason === reason).map(({ page }) => page)
    if (pages.length === 0) return []
    const more =
      pages.length > PAGES_SHOWN ? ` and ${pages.length - PAGES_SHOWN} more, which --json lists` : ''
    return `No card on ${plural(pages.length, 'page')} (${plain(pages.slice(0, PAGES_SHOWN).join(', '))}${more}). ${text}.`
  })
}
