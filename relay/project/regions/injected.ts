import { INJECTED, type Region } from './regions.ts'

/** What `inject` writes, without the blanks, quotes and punctuation that a formatter may change. */
const WRITTEN = new RegExp(
  `^(?:${[
    String.raw`<scriptsrc=[^<>]+/probe\.js></script>`,
    '<tapline-probe(style=position:absolute)?(/>|></tapline-probe>)',
    String.raw`(import|require\(|import\{withTapline\}from)[./][^()]*?tapline-probe/(h5|start|card)\.js\)?`,
    String.raw`document\.head\.appendChild\(Object\.assign\(document\.createElement\(script\)\{src:[^(){}]+/probe\.js\}\)\)`,
    String.raw`withTapline\(\(\)=>[^(){}]+\)(consttaplinePage=)?`,
    '',
  ].join('|')})$`,
)

/** Whether `inject` added the region, and nothing has been put in it since. */
export function isAsInjected(text: string, { label, body }: Region): boolean {
  if (label !== INJECTED) return false
  const code = text.slice(body.start, body.end)
  // Without this check, the pattern would take a second import for part of the first import's path.
  const paths = code.match(/(["']).*?\1/g) ?? []
  const hasOtherImport = /\bimport\b/.test(code) && paths.length > 1
  return !hasOtherImport && WRITTEN.test(code.replace(/[\s"';,]/g, ''))
}
