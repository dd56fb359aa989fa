import type { PhoneSettings } from '../../probes/core/phone-wire.ts'
import type { DeviceInfo } from '../../probes/core/wire.ts'
import { clip, duration, listed } from '../plain.ts'
import { MINI_PROGRAM_HOSTS } from './base/mini-programs.ts'
import * as is from './base/schema.ts'
import type { DeviceDescription } from './kinds/device.ts'

const text = is.optional(is.string)
const flag = is.optional(is.boolean)
const SETTINGS = is.object({
  locale: text,
  number: text,
  digits: text,
  calendar: text,
  timeZone: text,
  utcOffsetMinutes: is.optional(is.number),
  viewport: is.optional(is.array(is.number)),
  textPercent: is.optional(is.number),
  fontSizeSetting: is.optional(is.number),
  dark: flag,
  reducedMotion: flag,
  moreContrast: flag,
  dataSaver: flag,
  homeScreen: flag,
  insecure: flag,
  blocked: is.optional(is.array(is.string)),
  lacks: is.optional(is.array(is.string)),
})

const SIDES = ['top', 'right', 'bottom', 'left']
const USUAL_NUMBER = '1,234.5'
const LACKS_IN_LINE = 6

interface Fact {
  /** Missing if the phone did not report it. */
  text: string | false | undefined
  isUnusual: boolean
}

/** A device as it was when an attempt closed. */
export interface Phone extends DeviceDescription {
  id: string
}

interface Closed {
  answer?: { device?: string; at: number }
  start?: { at: number }
  beganAt?: number
  tally: { devices: string[] }
  phone?: Phone
}

interface Seen {
  devices: Record<string, Phone>
  streams: Record<string, { device?: string; freshAt: number; touchedAt?: number; stamp?: number }>
}

/**
 * The phone that answered, or else the first that took part. It has its current details, but the attempt's build stamp.
 */
export function answeringPhone(attempt: Closed, { devices, streams }: Seen): Phone | undefined {
  const device = devices[attempt.answer?.device ?? attempt.tally.devices[0] ?? '']
  if (!device) return undefined
  const { id, name, os, browser, info } = device
  if (typeof info.stamp !== 'number') return { id, name, os, browser, info }
  // A newer build may deliver an older build's answer, or may be opened only after the steps were done.
  const launches = Object.values(streams)
    .filter((launch) => launch.device === id && launch.freshAt <= (attempt.answer?.at ?? Infinity))
    .sort((a, b) => a.freshAt - b.freshAt)
  const since = attempt.start?.at ?? attempt.beganAt ?? Infinity
  const touched = launches.findLast(({ touchedAt = 0 }) => touchedAt >= since)
  const stamp = Math.min(launches.at(-1)?.stamp ?? info.stamp, touched?.stamp ?? Infinity)
  return { id, name, os, browser, info: { ...info, stamp } }
}

/** What is unusual about an attempt's phone. Returns undefined if nothing has changed since that phone's last attempt. */
export function newsOfPhone(attempt: Closed, attempts: Closed[]): string | undefined {
  const { phone } = attempt
  if (!phone) return undefined
  const last = attempts
    .slice(0, attempts.indexOf(attempt))
    .findLast((other) => other.phone?.id === phone.id)?.phone
  // The viewport's height changes as the address bar shows and hides.
  const withoutHeight = ({ info }: Phone): string => specialAbout(info).replace(/(viewport \d+)×\d+/, '$1')
  if (last && withoutHeight(last) === withoutHeight(phone)) return undefined
  return specialAbout(phone.info) || undefined
}

/** The locale, time zone and viewport, which have no usual value, and whatever else is unusual. */
export function specialAbout(info: DeviceInfo): string {
  return sentenceOf(factsOf(info, LACKS_IN_LINE).filter(({ isUnusual }) => isUnusual))
}

export function allAbout(info: DeviceInfo): string {
  return sentenceOf(factsOf(info, 100))
}

function sentenceOf(facts: Fact[]): string {
  return facts.flatMap(({ text }) => text || []).join(', ')
}

/** The phone's settings, without any that have the wrong type. */
export function settingsIn({ settings }: DeviceInfo): PhoneSettings {
  return (is.anyObject(settings) ? is.validPart(SETTINGS, settings) : {}) as PhoneSettings
}

function factsOf(info: DeviceInfo, mostLacks: number): Fact[] {
  const settings = settingsIn(info)
  const { locale, number, digits, calendar, timeZone, viewport, textPercent, blocked = [], lacks } = settings
  const { language, clockAheadMs, safeArea, inApp } = info
  const word = (value: unknown): string => clip(String(value), 40)
  const always = (text: Fact['text']): Fact => ({ text, isUnusual: true })
  const either = (value: boolean | undefined, yes: string, no?: string): Fact => ({
    text: value ? yes : value === false && no,
    isUnusual: !!value,
  })
  const insets = SIDES.flatMap((side, index) => {
    const inset = Array.isArray(safeArea) && safeArea[index]
    return typeof inset === 'number' && inset > 0 ? `${side} ${inset}` : []
  })
  const ahead = typeof clockAheadMs === 'number' ? clockAheadMs : 0
  const namesOfLacks = lacks?.map(word) ?? []

  return [
    always(locale && word(locale)),
    always(!!locale && !!language && language !== locale && `language ${word(language)}`),
    { text: number && `numbers as ${word(number)}`, isUnusual: number !== USUAL_NUMBER },
    { text: digits && `${word(digits)} digits`, isUnusual: digits !== 'latn' },
    { text: calendar && `${word(calendar)} calendar`, isUnusual: calendar !== 'gregory' },
    always([timeZone && word(timeZone), offsetText(settings)].filter(Boolean).join(' ')),
    either(ahead !== 0, `clock ${duration(Math.abs(ahead))} ${ahead > 0 ? 'fast' : 'slow'}`, 'clock right'),
    always(viewport && `viewport ${viewport.slice(0, 2).join('×')}`),
    { text: !!textPercent && `text at ${textPercent}%`, isUnusual: textPercent !== 100 },
    always(!textPercent && !!settings.fontSizeSetting && `font size setting ${settings.fontSizeSetting}`),
    always(insets.length > 0 && `safe area ${insets.join(' ')}`),
    either(settings.dark, 'dark', 'light'),
    either(settings.reducedMotion, 'reduced motion', 'full motion'),
    either(settings.moreContrast, 'more contrast'),
    either(settings.dataSaver, 'data saver', 'no data saver'),
    either(settings.homeScreen, 'home-screen app', inApp ? undefined : 'browser tab'),
    always(!!inApp && `inside ${word(inApp)}`),
    ...hostFacts(info).map(always),
    either(settings.insecure, 'not a secure context'),
    always(blocked.length > 0 && `blocks ${blocked.slice(0, 3).map(word).join(' and ')}`),
    {
      text:
        lacks &&
        (lacks.length > 0 ? `lacks ${listed(namesOfLacks, mostLacks)}` : 'has every built-in checked'),
      isUnusual: namesOfLacks.length > 0,
    },
  ]
}

/** A mini program runs differently in each version of its host and base library. */
function hostFacts({ platform, hostName, hostVersion, baseLibrary }: DeviceInfo): Fact['text'][] {
  const host = MINI_PROGRAM_HOSTS.get(platform)
  if (!host) return []
  return [
    !!hostVersion && `${hostName ?? host} ${hostVersion}`,
    !!baseLibrary && `base library ${baseLibrary}`,
  ].map((text) => text && clip(text, 60))
}

function offsetText({ utcOffsetMinutes: minutes, timeZone }: PhoneSettings): string | undefined {
  if (minutes === undefined || timeZone === 'UTC') return undefined
  const past = Math.abs(minutes) % 60
  const hours = `${Math.floor(Math.abs(minutes) / 60)}${past ? `:${String(past).padStart(2, '0')}` : ''}`
  return `(UTC${minutes < 0 ? '-' : '+'}${hours})`
}
