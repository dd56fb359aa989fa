import { readFileSync } from 'node:fs'

/**
 * Lines of rrweb's recorder that an app could notice, and what stands in for each.
 * @type {[line: string, replacement: string][]}
 */
const CORRECTIONS = [
  // The film keeps the whole `style` attribute. Diffing it takes half of rrweb's time, and violates a strict CSP.
  [
    'if (attributeName === "style") {\n\t\t\t\t\t\tif (!this.unattachedDoc)',
    'if (false) { if (!this.unattachedDoc)',
  ],
  ['if (typeof attributes.style === "string") {', 'if (false) {'],
  // The film tracks password fields itself, without setting an attribute on them.
  ['target.setAttribute("data-rr-is-password", "true")', ''],
]

/**
 * Keeps rrweb from changing the page that it records. The build fails if a new version has moved a line.
 * @returns {import('esbuild').Plugin}
 */
export function quietRrweb() {
  return {
    name: 'quiet-rrweb',
    setup: ({ onLoad }) =>
      onLoad({ filter: /@rrweb.record.dist.record\.js$/ }, ({ path }) => {
        let contents = readFileSync(path, 'utf8')
        for (const [line, replacement] of CORRECTIONS) {
          if (!contents.includes(line))
            throw new Error(`rrweb has no \`${line}\`. Update scripts/quiet-rrweb.js.`)
          contents = contents.replace(line, replacement)
        }
        return { contents }
      }),
  }
}
