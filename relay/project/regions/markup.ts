/** Tells logging from content in a page or template. */
import { blankOut } from './code.ts'
import { PROBE_DESTINATION } from './hazard.ts'
import { findScriptElements } from './parsers.ts'
import { createLoggingCheck } from './script-logging.ts'
import { readScript } from './script-tree.ts'

/** `{console.log(a)}` as in Svelte and MDX, or `{{ console.log(a) }}` as in Vue. */
function onlyLogs(expressions: string): boolean {
  const tree = readScript(`<>${expressions.replace(/^[ \t]*\{(\{[\s\S]*?\})\}[ \t]*$/gm, '$1')}</>`)
  const fragment = tree?.nodes.find((node) => node.type === 'JSXFragment')
  if (!tree || !fragment) return false
  const { findEffect } = createLoggingCheck(tree, () => true)
  return fragment.children.every((child) => !tree.sourceOf(child).trim() || !findEffect(child))
}

/** Returns whatever a region's `body` holds besides logging. The code in script elements is checked separately. */
export function findContent(body: string): string | undefined {
  const scripts = findScriptElements(body).filter(({ attributes: { src, type = 'module' } }) =>
    src === undefined ? /module|javascript/.test(type) : PROBE_DESTINATION.test(src),
  )
  const rest = blankOut(body, scripts).replace(/<!--[\s\S]*?-->|\{@debug\b[^{}]*\}/g, '')
  return !rest.trim() || onlyLogs(rest) ? undefined : rest
}
