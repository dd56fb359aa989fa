import { fieldsOf } from '../model/base/json.ts'
import type { Match, Need, Parting } from '../model/base/replay-data.ts'
import type { AttemptReport } from '../model/verdict/report.ts'
import { clip, listed, paragraph, quote, words } from '../plain.ts'
import { locText } from './calls.ts'

const PARTINGS_SHOWN = 3
const CAVEATS_SHOWN = 4

const GROUP_NAMES: Record<string, string> = {
  storage: 'stored data',
  timezone: 'time zone',
  fontSize: 'text size',
  builtins: 'missing built-ins',
  network: 'the order and timing of responses',
  responses: 'the recorded responses',
  cpu: 'a slow CPU',
  safeArea: 'safe areas',
  userAgent: 'user agent',
  random: 'random values',
  clock: 'the phone’s clock',
  pixelRatio: 'pixel ratio',
  dark: 'dark mode',
  reducedMotion: 'reduced motion',
  moreContrast: 'more contrast',
  dataSaver: 'data saver',
  homeScreen: 'opening from the home screen',
  insecure: 'plain HTTP',
  blocked: 'blocked storage',
}

function groupName(what: string): string {
  return Object.hasOwn(GROUP_NAMES, what) ? (GROUP_NAMES[what] as string) : clip(what, 30)
}

function needText({ what, key, area, value }: Need): string {
  if (key === undefined) return words(groupName(what), value && `(${clip(value, 40)})`)
  if (what === 'builtins') return `the lack of ${clip(key, 60)}`
  if (what === 'responses') return `the recorded response to ${clip(key, 80)}`
  return `${clip(area ?? groupName(what), 30)} ${quote(key, 60)}`
}

/** If `needs` has every item of a group with several items, the group's name is shown instead of the items. */
export function needNames(needs: Need[], all: Need[]): string[] {
  const countOf = (some: Need[], group: string): number => some.filter(({ what }) => what === group).length
  const isWhole = (group: string): boolean =>
    countOf(needs, group) > 1 && countOf(needs, group) === countOf(all, group)
  return [...new Set(needs.map((need) => (isWhole(need.what) ? groupName(need.what) : needText(need))))]
}

function partingText({ in: aspect, phone, replay, seq, loc }: Parting): string {
  const heading = aspect === 'calls' ? 'the first call with the same arguments and another result' : aspect
  const sides = [
    phone && words(replay ? 'phone' : 'only on the phone', seq && `#${seq}`, clip(phone, 200)),
    replay && `${phone ? 'replay' : 'only in the replay'} ${clip(replay, 200)}`,
  ]
  return `  ${heading}: ${sides.filter(Boolean).join('; ')}${loc ? `  ${locText(loc)}` : ''}`
}

function matchText({ same, compared, partings = [] }: Match): string {
  if (compared.length === 0) return 'It recorded nothing that could be compared with the phone.'
  if (same) return `It matches the phone in: ${compared.join(', ')}.`
  return paragraph(
    'It differs from the phone, first in:',
    ...partings.slice(0, PARTINGS_SHOWN).map(partingText),
  )
}

function needsText(needs: Need[], details: unknown): string {
  const { spares, isCutShort } = fieldsOf(details)
  const spared = Array.isArray(spares) ? spares.map((what) => groupName(String(what))) : []
  if (needs.length === 0)
    return 'It needs none of the phone’s differences: these steps show it on this computer too.'
  return words(
    `It needs${isCutShort ? ' at most' : ''}: ${listed(needs.map(needText), 8)}.`,
    spared.length > 0 && `It does not need: ${listed(spared, 12)}.`,
  )
}

/** What a replay adds to the report of its attempt. */
export function replayText({ match, needs, caveats = [], details }: AttemptReport): string {
  const more = caveats.length - CAVEATS_SHOWN
  return paragraph(
    match && matchText(match),
    needs && needsText(needs, details),
    ...caveats.slice(0, CAVEATS_SHOWN).map((caveat) => clip(caveat, 220)),
    more > 0 && `--json has ${more} more of these in caveats.`,
  )
}
