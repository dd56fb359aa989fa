/** Splits at each `separator` that is outside all brackets and quotes. */
export function splitOutside(text: string, separator: string): string[] {
  const parts = ['']
  let depth = 0
  for (const token of text.match(/\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\s\S]/g) || []) {
    if (/^[([{]$/.test(token)) depth++
    if (/^[)\]}]$/.test(token)) depth--
    if (token === separator && depth === 0) parts.push('')
    else parts[parts.length - 1] += token
  }
  return parts.map((part) => part.trim()).filter(Boolean)
}

const ID = 1e6
const CLASS = 1e3
const TAKES_SELECTORS = /^:(is|not|has|matches|where)$/

/** One selector's specificity, as a number that sorts as the browser does. */
export function specificityOf(selector: string): number {
  const simple = selector.replace(/\\./g, 'x').replace(/"[^"]*"/g, '')
  const part = /\[[^\]]*\]|(?:::?|[#.])?[\w\u0080-\uffff-]+/g
  let total = 0
  for (let match = part.exec(simple); match; match = part.exec(simple)) {
    const [name] = match
    const argument = argumentAt(simple, part.lastIndex)
    if (argument !== undefined) part.lastIndex += argument.length + 2
    if (!TAKES_SELECTORS.test(name)) total += weightOf(name)
    else if (name !== ':where') total += Math.max(0, ...splitOutside(argument || '', ',').map(specificityOf))
  }
  return total
}

function weightOf(name: string): number {
  if (name[0] === '#') return ID
  return /^(\.|\[|:[^:])/.test(name) ? CLASS : 1
}

/** Returns the text between the parenthesis at `start` and the one that closes it. */
function argumentAt(text: string, start: number): string | undefined {
  if (text[start] !== '(') return undefined
  let depth = 0
  for (let end = start; end < text.length; end++) {
    if (text[end] === '(') depth++
    if (text[end] === ')' && --depth === 0) return text.slice(start + 1, end)
  }
  return undefined
}
