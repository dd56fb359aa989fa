import type { Declaration, MatchedRule } from '../../core/inspect-wire.ts'
import { specificityOf, splitOutside } from './selectors.ts'

const MAX_RULES = 30
const MAX_DECLARATIONS = 30
const VALUE_LENGTH = 120
/** Styles outside all layers rank after every layer. */
const UNLAYERED = 1e4

interface Context extends Pick<MatchedRule, 'sheet' | 'applies'> {
  within: string[]
  layerName: string
  /** The selector of the enclosing rule, both resolved and as it was written. */
  parent?: { resolved: string; written: string }
  /** How often each selector occurs in the current sheet. */
  counts: Map<string, number>
}

export interface StyleRule extends Context {
  written: string
  resolved: string
  style: CSSStyleDeclaration
  layer: number
  index: number
}

/** Every style rule of the page in order, and the sheets of other origins, which a script may not read. */
export function readSheets(): { rules: StyleRule[]; unreadable: string[] } {
  const rules: StyleRule[] = []
  const unreadable: string[] = []
  const layers: string[] = []

  function enterLayer(context: Context, name: string): Context {
    const layerName = `${context.layerName}.${name || layers.length}`
    if (layers.indexOf(layerName) < 0) layers.push(layerName)
    return { ...context, layerName }
  }

  function readSheet(sheet: CSSStyleSheet, around: Context): void {
    if (sheet.disabled) return
    let list: CSSRuleList
    try {
      list = sheet.cssRules
    } catch {
      unreadable.push(String(sheet.href))
      return
    }
    const context = { ...around, sheet: sourceOf(sheet), counts: new Map() }
    const media = sheet.media.mediaText
    readRules(list, media ? enter(context, `@media ${media}`) : context)
  }

  function readStyleRule(rule: CSSStyleRule, context: Context): void {
    const { parent, counts, layerName } = context
    // Declarations that follow a nested rule, or stand in a nested `@media`, have no selector of their own.
    const written = rule.selectorText || parent?.written || ''
    const nested = parent && written.replace(/&/g, `:is(${parent.resolved})`)
    const resolved = rule.selectorText ? nested || written : parent?.resolved || ''
    const index = (counts.get(written) || 0) - (rule.selectorText ? 0 : 1)
    counts.set(written, index + 1)
    const layer = layerName ? layers.indexOf(layerName) : UNLAYERED
    rules.push({ ...context, written, resolved, style: rule.style, layer, index })
    if (rule.cssRules?.length) readRules(rule.cssRules, { ...context, parent: { resolved, written } })
  }

  function readRules(list: CSSRuleList, context: Context): void {
    for (const rule of Array.from(list)) {
      const { styleSheet, layerName } = rule as CSSImportRule
      const { cssRules, name } = rule as CSSLayerBlockRule
      const { nameList = [] } = rule as CSSLayerStatementRule
      for (const declared of nameList) enterLayer(context, declared)
      if (styleSheet) {
        readSheet(styleSheet, typeof layerName === 'string' ? enterLayer(context, layerName) : context)
      } else if ('style' in rule && (rule.type === rule.STYLE_RULE || context.parent)) {
        readStyleRule(rule as CSSStyleRule, context)
      } else if (cssRules && rule.type !== rule.KEYFRAMES_RULE) {
        const prelude = rule.cssText.slice(0, rule.cssText.indexOf('{')).trim()
        const inner = enter(context, prelude)
        readRules(cssRules, prelude.startsWith('@layer') ? enterLayer(inner, name) : inner)
      }
    }
  }

  for (const sheet of [...Array.from(document.styleSheets), ...Array.from(document.adoptedStyleSheets || [])])
    readSheet(sheet, { within: [], layerName: '', counts: new Map() })
  return { rules, unreadable }
}

function sourceOf({ href, ownerNode }: CSSStyleSheet): string | undefined {
  if (href || !(ownerNode instanceof Element)) return href || undefined
  return ownerNode.getAttribute('data-vite-dev-id') || location.origin + location.pathname
}

function enter(context: Context, prelude: string): Context {
  const applies = context.applies === 'no' ? 'no' : verdictOn(prelude) || context.applies
  return { ...context, within: [...context.within, prelude], applies }
}

function verdictOn(prelude: string): MatchedRule['applies'] {
  const condition = prelude.replace(/^@\S+/, '')
  if (prelude.startsWith('@media')) return matchMedia(condition).matches ? undefined : 'no'
  if (prelude.startsWith('@supports')) return CSS.supports(condition) ? undefined : 'no'
  return prelude.startsWith('@layer') ? undefined : 'unknown'
}

interface Match {
  rule: MatchedRule
  isInline: boolean
  layer: number
}

/** The rules whose selectors match the element, highest precedence first. */
export function rulesFor(element: Element, all: StyleRule[]): MatchedRule[] {
  const matches: Match[] = all
    .filter(({ resolved, style }) => style.length > 0 && isMatch(element, resolved))
    .map((rule, order) => {
      const matching = splitOutside(rule.resolved, ',').filter((selector) => isMatch(element, selector))
      return { ...rule, order, specificity: Math.max(...matching.map(specificityOf)) }
    })
    .sort((a, b) => b.layer - a.layer || b.specificity - a.specificity || b.order - a.order)
    .map(({ written, style, within, applies, sheet, index, counts, layer }) => ({
      layer,
      isInline: false,
      rule: {
        selector: written,
        declarations: declarationsOf(style),
        within: within.length > 0 ? within : undefined,
        applies,
        sheet,
        occurrence: [index, counts.get(written) || 1],
      },
    }))
  const { style } = element as HTMLElement
  if (style?.length) {
    const rule = { selector: 'style attribute', declarations: declarationsOf(style) }
    matches.unshift({ rule, isInline: true, layer: UNLAYERED })
  }
  markOverridden(matches)
  return matches.slice(0, MAX_RULES).map(({ rule }) => ({
    ...rule,
    declarations: rule.declarations
      .slice(0, MAX_DECLARATIONS)
      .map((declaration) => ({ ...declaration, value: declaration.value.slice(0, VALUE_LENGTH) })),
  }))
}

function isMatch(element: Element, selector: string): boolean {
  try {
    return element.matches(selector)
  } catch {
    // A sheet may hold a selector that `matches` rejects, such as one with a namespace.
    return false
  }
}

function declarationsOf(style: CSSStyleDeclaration): Declaration[] {
  return splitOutside(style.cssText, ';').map((text) => {
    const colon = text.indexOf(':')
    const [value = '', mark] = text.slice(colon + 1).split(/!(important)$/)
    return { name: text.slice(0, colon), value: value.trim(), important: mark ? true : undefined }
  })
}

/** Marks the declarations that lose in the cascade. Important declarations win, and among those the earlier layer wins. */
function markOverridden(matches: Match[]): void {
  const applying = matches.filter(({ rule }) => !rule.applies)
  const forImportant = applying
    .map((match, order) => ({ ...match, order }))
    .sort((a, b) => Number(b.isInline) - Number(a.isInline) || a.layer - b.layer || a.order - b.order)
  const inOrder: Declaration[] = []
  for (const { rule } of forImportant) inOrder.push(...rule.declarations.filter((one) => one.important))
  for (const { rule } of applying) inOrder.push(...rule.declarations.filter((one) => !one.important))

  const scratch = document.createElement('div').style
  const taken = new Set<string>()
  for (const declaration of inOrder) {
    // Expand a shorthand into the longhand properties that it sets.
    scratch.cssText = `${declaration.name}:inherit`
    const longhands = Array.from(scratch)
    if (longhands.length > 0 && longhands.every((name) => taken.has(name))) declaration.overridden = true
    for (const name of longhands) taken.add(name)
  }
}
