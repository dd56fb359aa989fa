import { parseJson } from '../../probes/core/text.ts'

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g
const MAX_INDENTS = 40

/**
 * Indents a JSON object or array, or returns undefined for other text. It works on the text, since parsing
 * would round numbers, drop a repeated key and reorder numeric keys.
 */
export function layOutJson(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined) return undefined
  let depth = 0
  const newLine = (change: number): string => {
    depth += change
    return `\n${'  '.repeat(Math.min(depth, MAX_INDENTS))}`
  }
  const laidOut = (token: string): string => {
    if (token === '{' || token === '[') return token + newLine(1)
    if (token === '}' || token === ']') return newLine(-1) + token
    if (token === ',') return token + newLine(0)
    if (token === ':') return ': '
    // Unescape strings, because many servers escape every character that is not ASCII.
    return token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token.replace(/\s/g, '')
  }
  return text.match(TOKEN)?.map(laidOut).join('')
}
