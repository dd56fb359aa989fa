import type { NoteField } from '../../core/card-view.ts'
import type { Drafts } from './draft.ts'
import { element, fill } from './nodes.ts'
import type { Look } from './styles.ts'

const MIN_HEIGHT_PX = 68
const MAX_HEIGHT_PX = 156
const BORDERS_PX = 2

export interface Note {
  field(look: Look): NoteField
  draw(look: Look, label: string): HTMLElement
  /** Fits the box's height to its text. The box must already be in the page. */
  fitText(): void
}

/** The text box for a note. The same node is reused at each redraw, and shows the current draft's text. */
export function createNote(drafts: Drafts): Note {
  const box = element('textarea', '')
  const problem = element('div', '')

  function fitText(): void {
    box.style.height = `${Math.min(MAX_HEIGHT_PX, Math.max(MIN_HEIGHT_PX, box.scrollHeight + BORDERS_PX))}px`
  }

  function save(): void {
    drafts.change({ note: box.value })
    fitText()
  }

  return {
    fitText,
    field: ({ words, theme }) => ({
      take: () => box.value,
      takeEnclosures: drafts.takeEnclosures,
      demand() {
        // Show the message under the box, where it can wrap and stays visible while the person types.
        problem.setAttribute('role', 'alert')
        fill(problem, [words.noteNeeded])
        box.style.borderColor = theme.bad
        box.focus()
      },
    }),
    draw({ styles }, label) {
      box.style.cssText = `box-sizing:border-box;${styles.field}`
      box.setAttribute('aria-label', label)
      box.placeholder = label
      // Set at each redraw, since `document.open()` erases handlers.
      box.oninput = save
      box.value = drafts.current().note
      problem.removeAttribute('role')
      problem.style.cssText = styles.problem
      return element('div', '', [box, fill(problem, [])])
    },
  }
}
