/** The parsers are large, and most files have no probe, so each is loaded when it is first needed. */
import type { ParserPlugin } from '@babel/parser'
import type { File } from '@babel/types'
import type { Span } from './regions.ts'

export interface ScriptElement extends Span {
  content: Span
  attributes: Record<string, string>
}

const DIALECTS: ParserPlugin[][] = [['typescript', 'jsx'], ['typescript'], ['flow', 'jsx']]
const DECORATORS: ParserPlugin[] = ['decorators-legacy', 'decorators']

/** The text may have one character for each byte. Mapping high bytes to letters makes them valid in names and strings. */
const bytesAsLetters = (text: string): string =>
  text.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0x4e00 + byte.charCodeAt(0)))

/** Returns undefined if the text is neither JavaScript nor TypeScript. */
export function parseScript(text: string): File | undefined {
  const { parse }: typeof import('@babel/parser') = require('@babel/parser')
  const source = bytesAsLetters(text)
  for (const decorators of DECORATORS) {
    for (const dialect of DIALECTS) {
      try {
        return parse(source, {
          sourceType: 'unambiguous',
          plugins: [...dialect, decorators, 'decoratorAutoAccessors', 'deprecatedImportAssert'],
          allowReturnOutsideFunction: true,
          allowAwaitOutsideFunction: true,
          allowUndeclaredExports: true,
          attachComment: false,
          tokens: true,
        })
      } catch {
        // Try the next dialect.
      }
    }
  }
  return undefined
}

export function findScriptElements(markup: string): ScriptElement[] {
  const { Parser }: typeof import('htmlparser2') = require('htmlparser2')
  const elements: ScriptElement[] = []
  let open: { start: number; contentStart: number; attributes: Record<string, string> } | undefined
  const parser: InstanceType<typeof Parser> = new Parser(
    {
      onopentag(name, attributes) {
        if (name === 'script')
          open = { start: parser.startIndex, contentStart: parser.endIndex + 1, attributes }
      },
      onclosetag(name, isImplied) {
        if (name !== 'script' || !open || isImplied) return
        const { start, contentStart, attributes } = open
        const content = { start: contentStart, end: parser.startIndex }
        elements.push({ start, end: markup.indexOf('>', content.end) + 1, content, attributes })
      },
    },
    { recognizeSelfClosing: true },
  )
  parser.end(markup)
  return elements
}
