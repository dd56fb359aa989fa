import type { InspectedElement, InspectedListener, InspectedRule, InspectReply } from '../model/inspection.ts'
import { clip, compact, listed, paragraph, plural, quote, words } from '../plain.ts'

export interface Inspection extends Omit<InspectReply, 'scripts' | 'loadedMsAgo'> {
  count: number
  viewport: unknown
}

const MAX_BYTES = 4000
const LEFT_OUT_BYTES = 80
const DECLARATIONS_BYTES = 260

export function renderInspection(inspection: Inspection, selector: string): string {
  const { count, viewport, zoom = 1, elements, unreadableSheets = [], seesAddedListeners } = inspection
  const head = `${plural(count, 'element')} for ${quote(selector)}, in a viewport of ${clip(compact(viewport), 30)}${zoom === 1 ? '' : `, zoomed ${zoom}×`}${count > elements.length ? `. The first ${elements.length}:` : '.'}`
  const foot = paragraph(
    unreadableSheets.length > 0 &&
      `Not read, as they come from another origin: ${clip(listed(unreadableSheets, 3), 200)}. Their rules may win.`,
    seesAddedListeners === false && 'This copy of the probe is too old to see addEventListener.',
  )
  let room = MAX_BYTES - Buffer.byteLength(head + foot) - 2
  const blocks = elements.map((element, index) => {
    const block = elementText(element, room / (elements.length - index))
    room -= Buffer.byteLength(block) + 1
    return block
  })
  return paragraph(head, ...blocks, elements.length > 0 && foot)
}

/** The title row is always shown. Facts, listeners and rules take turns for the remaining room. */
function elementText(element: InspectedElement, bytes: number): string {
  const { selector, label, box, style, rules = [], listeners } = element
  const title = `  ${clip(`${selector} ${compact(label)}: ${conditionText(element)}, box ${compact(box)}`, 400)}`
  const facts = [safeAreaText(element), scrollerText(element), clip(compact(style, 700), 700)]
  const listenerRows = listeners?.length === 0 ? ['no listeners'] : (listeners ?? []).map(listenerText)
  const groups = [facts.filter((fact) => fact !== undefined), listenerRows, rules.map(ruleText)].map((rows) =>
    rows.map((row) => `    ${row}`),
  )

  let room = bytes - Buffer.byteLength(title) - LEFT_OUT_BYTES
  const kept = groups.map((): string[] => [])
  for (let turn = 0; groups.some((rows) => turn < rows.length); turn++) {
    for (const [group, rows] of groups.entries()) {
      const row = rows[turn]
      // A weaker rule is not shown without the stronger ones.
      if (!row || kept[group]?.length !== turn || Buffer.byteLength(row) >= room) continue
      room -= Buffer.byteLength(row) + 1
      kept[group]?.push(row)
    }
  }
  const leftOut = groups.flat().length - kept.flat().length
  return paragraph(
    title,
    ...kept.flat(),
    leftOut > 0 && `    …and ${plural(leftOut, 'more row')}, which --json has.`,
  )
}

function conditionText(element: InspectedElement): string {
  return [sightText(element), element.disabled && 'disabled'].filter(Boolean).join(', ')
}

function sightText(element: InspectedElement): string {
  const { visibility, hiddenBy, transparent, takesTaps, coveredBy, coverIsInvisible } = element
  if (hiddenBy) return `hidden (${hiddenBy})`
  if (transparent && takesTaps) return `transparent but takes taps (${transparent})`
  if (coveredBy)
    return `covered by ${coveredBy}${coverIsInvisible ? ', which is invisible and takes its taps' : ''}`
  if (transparent && visibility !== 'offscreen')
    return `transparent (${transparent})${takesTaps === false ? ', and takes no taps' : ''}`
  return `${visibility}${takesTaps === false ? ', but takes no taps' : ''}`
}

function safeAreaText({ safeArea }: InspectedElement): string | undefined {
  const sides = Object.entries(safeArea ?? {}).map(([side, depth]) => `${depth}px at the ${side}`)
  return safeArea && clip(`outside the safe area: ${sides.join(', ')}`, 150)
}

function scrollerText({ scroller, rules }: InspectedElement): string | undefined {
  // A reply without `rules` is from a probe that does not look for scroll containers.
  if (!scroller) return rules && 'nothing around it scrolls'
  const { selector, scrolls, overflow, at, range } = scroller
  const axes = ['x', 'y'].flatMap((axis, index) =>
    range[index] ? `${axis} at ${at[index]} of ${range[index]}px, overflow-${axis}: ${overflow[index]}` : [],
  )
  const subject = scrolls
    ? `scrolls in ${selector}`
    : `nothing around it scrolls: ${selector} cuts its content off`
  return clip(`${subject} (${axes.join('; ')})`, 300)
}

function sourceText(source: InspectedRule['source']): string | undefined {
  return source && `${clip(source.file, 100)}${source.line ? `:${source.line}` : ''}`
}

function handlerText({ via, name = '', text }: InspectedListener): string {
  const ownName = name.replace(/^(bound )+/, '')
  // An unnamed function takes the name of the prop that holds it.
  if (ownName && !via.endsWith(ownName)) return `${ownName}()`
  return text.includes('[native code]') ? 'a bound function' : clip(text.replace(/\s+/g, ' '), 70)
}

function listenerText(listener: InspectedListener): string {
  const { type, on, via, options, source } = listener
  const how = [via, ...(options ?? [])].join(', ')
  const row = words('listener', type, on !== 'self' && `on ${on}`, `(${how})`, handlerText(listener))
  return [clip(row, 240), sourceText(source)].filter(Boolean).join('  ')
}

function ruleText({ selector, declarations, within = [], applies, sheet, source }: InspectedRule): string {
  const body = declarations.map(({ name, value, important, overridden }) =>
    words(`${name}: ${value}`, important && '!important', overridden && '[overridden]'),
  )
  const row = words(
    'rule',
    clip([...within, selector].join(' '), 160),
    `{ ${clip(body.join('; '), DECLARATIONS_BYTES)} }`,
    applies === 'no' && '(does not apply now)',
    applies === 'unknown' && '(may not apply)',
  )
  const place = sourceText(source) ?? (sheet && /\.css(\?|$)/.test(sheet) && clip(sheet, 100))
  return [row, place].filter(Boolean).join('  ')
}
