/** Returns the original text of each item of an array, or of each `"key": value` of an object. `json` must be valid. */
export function partsOf(json: string): string[] {
  const parts: string[] = []
  let depth = 0
  let start = 0
  for (let i = 0; i < json.length; i++) {
    const mark = json[i]
    if (mark === '"') {
      for (i++; i < json.length && json[i] !== '"'; i++) if (json[i] === '\\') i++
    } else if (mark === '[' || mark === '{') {
      if (++depth === 1) start = i + 1
    } else if (mark === ',' ? depth === 1 : (mark === ']' || mark === '}') && --depth === 0) {
      parts.push(json.slice(start, i).trim())
      start = i + 1
    }
  }
  return parts.filter(Boolean)
}
