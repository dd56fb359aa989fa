import { Parser } from 'htmlparser2'
import { escapeHtml } from './page.ts'

const HEAD_ELEMENTS = /^(?:html|head|base|link|meta|title|style|script|noscript|template)$/
const HOLDS_CONTENT = /^(?:title|style|script|noscript|template)$/

export interface HeadEdits {
  /** Inserted as the first child of `<head>`, even if the page omits the `<head>` tag. */
  tag: string
  amendMeta(policy: string): string
}

export interface HeadEditor {
  /** Returns the text that is ready to send. Only an unfinished tag or comment is buffered. */
  write(text: string): string
  end(): string
}

/** Edits a page as it streams. No line is added or removed, so stack traces keep their line numbers. */
export function createHeadEditor({ tag, amendMeta }: HeadEdits): HeadEditor {
  let held = ''
  let heldFrom = 0
  let output = ''
  let isInjected = false
  let isPastHead = false
  let depth = 0

  function take(upTo: number): string {
    const taken = held.slice(0, Math.max(0, upTo - heldFrom))
    held = held.slice(taken.length)
    heldFrom += taken.length
    return taken
  }
  function release() {
    output += take(parser.endIndex + 1)
  }
  function inject() {
    if (!isInjected) output += tag
    isInjected = true
  }
  function flush(): string {
    const ready = output + (isPastHead ? take(Number.POSITIVE_INFINITY) : '')
    output = ''
    return ready
  }

  const parser: Parser = new Parser({
    onprocessinginstruction: release,
    oncomment: release,
    ontext(text) {
      if (depth === 0 && /[^\t\n\f\r ]/.test(text)) {
        inject()
        isPastHead = true
      }
      release()
    },
    onopentag(name, attributes) {
      if (name !== 'html' && name !== 'head') inject()
      if (name === 'meta' && !isPastHead)
        output += amendedMeta(take(parser.endIndex + 1), attributes, amendMeta)
      release()
      if (name === 'head') inject()
      if (depth === 0 && !HEAD_ELEMENTS.test(name)) isPastHead = true
      if (HOLDS_CONTENT.test(name)) depth++
    },
    onclosetag(name, isImplied) {
      if (HOLDS_CONTENT.test(name)) depth--
      if (isImplied) return
      inject()
      release()
    },
  })

  return {
    write(text) {
      if (isPastHead) return text
      held += text
      parser.write(text)
      return flush()
    },
    end() {
      inject()
      isPastHead = true
      return flush()
    },
  }
}

function amendedMeta(
  markup: string,
  attributes: Record<string, string>,
  amend: HeadEdits['amendMeta'],
): string {
  const { content, 'http-equiv': header } = attributes
  if (header?.toLowerCase() !== 'content-security-policy' || !content) return markup
  const policy = amend(content)
  if (policy === content) return markup

  const value = escapeHtml(policy.replace(/\s+/g, ' ')).replaceAll('&#39;', "'")
  return markup.replace(/([^\s"'/=]+)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*)/g, (attribute, name: string) =>
    name.toLowerCase() === 'content' ? `${name}="${value}"${attribute.replace(/[^\r\n]/g, '')}` : attribute,
  )
}
