/**
 * Finds secrets that no single text node reveals: one that is still being entered,
 * or one that is spread over several cells.
 */
import type { Masker } from '../../core/mask.ts'

/** Matches the text of one cell of a code, one group of a card number, or a separator between them. */
const CELL = /^[\d\s•●*_-]*$/
const MAX_DEPTH = 4
const MAX_NODES = 120
const MAX_CODE_DIGITS = 19
const MIN_CARD_DIGITS = 14

/** The digits that each row of cells showed when a secret was last being entered. */
const entered = new WeakMap<Node, string>()

export function blanked(text: string): string {
  return text.replace(/\S/g, '•')
}

/**
 * Returns a function that blanks the fragments of secrets in a text node's text. It caches the page's state,
 * so create a new one for each event. `isRewritten` means that the text's element was already on the screen.
 */
export function findPieces(masker: Masker): (node: Node, text: string, isRewritten: boolean) => string {
  const isEntering = masker.isEntering()
  const spreadByRow = new Map<Node, Node[] | undefined>()
  const isSecret = (text: string): boolean => masker.text(text) !== text

  function spellsSecret(run: Node[]): boolean {
    const groups = run.map(digitsOf)
    // Asking the masker about every row of a table of numbers would be slow.
    if (masker.known.length === 0 && groups.join('').length < MIN_CARD_DIGITS) return false
    const separator = groups.every((group) => group.length > 2) ? ' ' : ''
    return run.length > 1 && isSecret(groups.join(separator))
  }

  /** The text nodes in `row` that are parts of a secret. Undefined if the node is too large to be a row. */
  function spreadIn(row: Node): Node[] | undefined {
    const texts = textsIn(row)
    if (!texts) return undefined
    const runs: Node[][] = [[]]
    for (const text of texts) {
      if (!CELL.test(text.data)) runs.unshift([])
      else if (digitsOf(text)) runs[0]?.push(text)
    }
    const digits = entered.has(row) && runs.length === 1 ? digitsOf(row) : ''
    if (digits && entered.get(row)?.startsWith(digits)) return texts
    return ([] as Node[]).concat(...runs.filter(spellsSecret))
  }

  function isSpread(node: Node): boolean {
    return rowsAround(node).some((row) => {
      if (row.firstChild === row.lastChild && !entered.has(row)) return false
      if (!spreadByRow.has(row)) spreadByRow.set(row, spreadIn(row))
      return spreadByRow.get(row)?.some((part) => part === node)
    })
  }

  /** Remembers the rows around a cell, because a cell keeps its digit after the secret is entered, and may be redrawn. */
  function noteCell(node: Node): boolean {
    const rows = rowsAround(node).filter(
      (row) => textsIn(row)?.every(({ data }) => CELL.test(data)) && digitsOf(row).length <= MAX_CODE_DIGITS,
    )
    for (const row of rows) entered.set(row, digitsOf(row))
    return rows.length > 0
  }

  return (node, text, isRewritten) => {
    const digits = CELL.test(text) ? text.replace(/\D/g, '') : ''
    if (digits && ((isEntering && isSecret(digits) && noteCell(node)) || isSpread(node))) return blanked(text)
    if (!isEntering) return text
    // Words are checked only in rewritten text, as when "PIN:" becomes "PIN: 7". A new "Item 1" is left alone.
    if (isRewritten) return text.replace(/[^\s•●*]+/g, (word) => (isSecret(word) ? blanked(word) : word))
    return !/^\d$/.test(text) && isSecret(text) ? blanked(text) : text
  }
}

function digitsOf({ textContent }: Node): string {
  return (textContent || '').replace(/\D/g, '')
}

function rowsAround(node: Node): Node[] {
  const rows: Node[] = []
  for (let row = node.parentNode; row && rows.length < MAX_DEPTH; row = row.parentNode) rows.push(row)
  return rows
}

function textsIn(row: Node): Text[] | undefined {
  const walker = document.createTreeWalker(row)
  const texts: Text[] = []
  for (let count = 0; walker.nextNode(); count++) {
    if (count === MAX_NODES) return undefined
    if (walker.currentNode.nodeType === Node.TEXT_NODE) texts.push(walker.currentNode as Text)
  }
  return texts
}
