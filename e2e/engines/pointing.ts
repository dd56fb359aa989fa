import { expect } from '../rig/index.ts'

/**
 * Returns the centre of an element in the page or on the card, once the element is visible and has stopped
 * moving.
 */
export async function centreOf(evaluate, selector) {
  const roots = "[document, document.querySelector('tapline-indicator')?.shadowRoot]"
  const find = `${roots}.map((root) => root?.querySelector(${JSON.stringify(selector)})).find(Boolean)`
  let last: DOMRect | undefined
  await expect(async () => {
    const before = last
    last = await evaluate(
      `(${find}.scrollIntoView({ block: 'nearest' }), ${find}.getBoundingClientRect().toJSON())`,
    )
    expect(last.width).toBeGreaterThan(0)
    expect(last).toEqual(before)
  }).toPass({ intervals: [50], timeout: 30_000 })
  return [last.x + last.width / 2, last.y + last.height / 2].map(Math.round)
}
