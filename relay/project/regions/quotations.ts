/** These files may quote markers and name log files, but hold no probes. */
const DOCUMENTATION = /\.(md|mdc|markdown|rst|adoc|txt)$|(^|\/)\.\w+ignore$|(^|\/)casefile[^/]*\.json$/i
const CODE_SAMPLE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?^[ \t]*\1|(?<![({] ?)`[^`\n]+`/gm
const SKIP_NOTE = /tapline-clean: ?ignore/

/** Whether the file asks to be left alone. */
export const isSkipped = (text: string): boolean => SKIP_NOTE.test(text.slice(0, 500))

/** Blanks text that only quotes code: the whole of a document, or just the code samples in MDX, whose other code runs. */
export function withoutQuotations(path: string, text: string): string {
  const blank = (quoted: string): string => quoted.replace(/[^\r\n]/g, ' ')
  if (DOCUMENTATION.test(path)) return blank(text)
  return /\.mdx$/i.test(path) ? text.replace(CODE_SAMPLE, blank) : text
}
