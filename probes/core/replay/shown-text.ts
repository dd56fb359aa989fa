function squeezed(text: string): string {
  // A price is often laid out in parts, which read as `¥ 26 . 00`.
  return text
    .normalize()
    .replace(/\s+/g, ' ')
    .replace(/(\d) ([.,]) ?(?=\d)/g, '$1$2')
    .replace(/([$£¥€￥]) (?=\d)/g, '$1')
    .trim()
}

/**
 * Whether the screen's text contains `wanted`, respecting numbers:
 * "0 items" is not in "10 items", but "12.5" is in "12.50".
 */
export function includesText(shown: string, wanted: string): boolean {
  const [all, part] = [squeezed(shown), squeezed(wanted)]
  const startsNumber = /^\d/.test(part)
  const endsWholeNumber = /(?:^|[^\d.,])\d+$/.test(part)
  for (let at = all.indexOf(part); at >= 0; at = all.indexOf(part, at + 1)) {
    const isTail = startsNumber && /\d/.test(all.charAt(at - 1))
    const isHead = endsWholeNumber && /\d/.test(all.charAt(at + part.length))
    if (!isTail && !isHead) return true
  }
  return false
}
