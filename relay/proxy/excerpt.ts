import { Parser } from 'htmlparser2'

const EXCERPT_CHARACTERS = 1000
const UNSHOWN = new Set(['script', 'style', 'template', 'noscript', 'svg', 'nav', 'textarea'])

/** Returns the start of an error page's visible text. */
export function excerptOf(body: Buffer, contentType = ''): string | undefined {
  if (contentType && !/text|json|xml/i.test(contentType)) return undefined
  const text = decode(body, contentType)
  const shown = /html/i.test(contentType) || /^\s*<(?:!doctype|html)/i.test(text) ? shownText(text) : text
  return shown.replace(/\s+/g, ' ').trim().slice(0, EXCERPT_CHARACTERS) || undefined
}

function decode(body: Buffer, contentType: string): string {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]).decode(body)
  } catch {
    return body.toString()
  }
}

function shownText(html: string): string {
  let text = ''
  let unshown = 0
  const parser = new Parser({
    onopentagname(name) {
      if (UNSHOWN.has(name)) unshown++
      text += ' '
    },
    onclosetag(name) {
      if (UNSHOWN.has(name)) unshown--
      text += ' '
    },
    ontext(part) {
      if (unshown <= 0) text += part
    },
  })
  parser.end(html)
  return text
}
