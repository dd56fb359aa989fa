/** The phone's settings, without any that a browser would reject. */
import type { PhoneSettings } from '../../../../probes/core/phone-wire.ts'
import type { Size } from '../../../../probes/core/replay/steps.ts'
import type { Formats, WorldSettings } from '../../../../probes/core/replay/world.ts'
import { listed, quote } from '../../../plain.ts'
import { fieldsOf } from '../../base/json.ts'
import * as is from '../../base/schema.ts'
import { settingsIn } from '../../phone.ts'
import type { ReplaySource, Restored } from '../base/source.ts'

const USUAL_PHONE = { width: 390, height: 844 }
const HEADER_TEXT = /^[ -~]{1,600}$/
const UNICODE_KEYWORD = /^[a-z\d]{3,8}(?:-[a-z\d]{3,8})?$/
const BUILT_IN = /^(?:[A-Z]\w{1,30}\.)?[A-Za-z]{2,40}$/
const MAX_LACKS = 100
/** The code that Playwright and the kit run in the page needs these. Every browser since 2019 has them. */
const INDISPENSABLE = [
  'Proxy',
  'globalThis',
  'Object.entries',
  'Object.values',
  'Array.includes',
  'Promise.finally',
  'Array.flat',
  'Array.flatMap',
]

export function settingsOf(source: ReplaySource): Restored<WorldSettings> {
  const { info } = source.phone
  const told = settingsIn(info)
  const { dark, reducedMotion, moreContrast, dataSaver, homeScreen, insecure } = told
  const caveats: string[] = []

  function checked(
    name: string,
    value: unknown,
    accept: (text: string) => string | undefined,
  ): string | undefined {
    if (!is.string(value) || !value) return undefined
    const accepted = accept(value)
    if (!accepted)
      caveats.push(
        `The phone’s ${name}, ${quote(value, 40)}, cannot be set here. If it may matter, check on the phone.`,
      )
    return accepted
  }

  const userAgent = checked('user agent', info.userAgent, (text) => HEADER_TEXT.exec(text)?.[0])
  const language = checked('language', info.language, knownLocale)
  const locale = told.locale === info.language ? language : checked('locale', told.locale, knownLocale)
  const hasTouch = info.touch === true
  const screen = sizeOf(info.screen)
  const insets = is.array(is.number)(info.safeArea) ? info.safeArea.slice(0, 4) : []
  const part: WorldSettings = {
    viewport: viewportAtLoad(source) ?? sizeOf(told.viewport) ?? screen ?? USUAL_PHONE,
    hasTouch,
    screen,
    pixelRatio: within(info.pixelRatio, 0.25, 6),
    userAgent,
    language: language ?? locale,
    formats: locale ? formatsOf(locale, told) : undefined,
    timeZone: checked('time zone', told.timeZone, knownZone) ?? zoneOfOffset(told.utcOffsetMinutes),
    textPercent: within(told.textPercent, 25, 500),
    // An iPad's user agent says that it is a Mac.
    isIos: hasTouch && /iPhone|iPad|Macintosh/.test(userAgent ?? ''),
    safeArea: insets.some((inset) => inset > 0)
      ? insets.map((inset) => within(inset, 0, 500) ?? 0)
      : undefined,
    ...{ dark, reducedMotion, moreContrast, dataSaver, homeScreen, insecure },
  }
  return { part, caveats }
}

export function lacksOf({ phone }: ReplaySource): Restored<string[]> {
  const lacks = [...new Set(settingsIn(phone.info).lacks)]
    .filter((path) => BUILT_IN.test(path))
    .slice(0, MAX_LACKS)
  const kept = lacks.filter((path) => INDISPENSABLE.includes(path))
  const caveat = `The phone lacked ${listed(kept, 6)}, which a replay cannot do without. If that may be the cause, check on the phone.`
  return { part: lacks.filter((path) => !kept.includes(path)), caveats: kept.length > 0 ? [caveat] : [] }
}

function within(value: unknown, least: number, most: number): number | undefined {
  return is.number(value) && value >= least && value <= most ? value : undefined
}

function sizeOf(pair: unknown): Size | undefined {
  const [width, height] = Array.isArray(pair) ? pair.map((side) => within(side, 100, 5000)) : []
  return width && height ? { width: Math.round(width), height: Math.round(height) } : undefined
}

/** Unlike `settings.viewport`, this is from the start of the session, and is the same with or without a viewport tag. */
function viewportAtLoad({ lines }: ReplaySource): Size | undefined {
  const { stream } = lines.find(({ kind, name }) => kind === 'navigation' && name === 'load') ?? {}
  return lines
    .filter((line) => line.kind === 'lifecycle' && line.stream === stream)
    .map(({ data }) => fieldsOf(data))
    .filter(({ keyboard }) => keyboard === false)
    .map(({ width, height }) => sizeOf([width, height]))
    .find(Boolean)
}

function knownLocale(tag: string): string | undefined {
  try {
    return tag.length <= 80 ? Intl.DateTimeFormat.supportedLocalesOf(tag.replaceAll('_', '-'))[0] : undefined
  } catch {
    return undefined
  }
}

function formatsOf(locale: string, { digits, calendar }: PhoneSettings): Formats {
  const keyword = (value = ''): string | undefined => UNICODE_KEYWORD.exec(value)?.[0]
  return { locale, digits: keyword(digits), calendar: keyword(calendar) }
}

function knownZone(timeZone: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
    // `Intl` also accepts an offset, or a name in the wrong case, but a browser's time zone setting does not.
    if (!/^[A-Z]/.test(known)) return undefined
    return known.toLowerCase() === timeZone.toLowerCase() || !/^[A-Z]\w+\/[A-Z]/.test(timeZone)
      ? known
      : timeZone
  } catch {
    return undefined
  }
}

/** The names of `Etc/GMT` zones have the opposite sign to their offsets. */
function zoneOfOffset(minutes: number | undefined): string | undefined {
  if (minutes === undefined || minutes % 60 !== 0) return undefined
  return knownZone(minutes === 0 ? 'UTC' : `Etc/GMT${minutes > 0 ? '-' : '+'}${Math.abs(minutes) / 60}`)
}
