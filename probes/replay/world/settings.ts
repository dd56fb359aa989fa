/** Imitates the phone's settings that the browser has no option for. */
import type { Formats, WorldSettings } from '../../core/replay/world.ts'
import { defineValue, overrideConstructor, overrideGetter, overrideMethod, realm } from './override.ts'

const INTL_CLASSES =
  'Collator DateTimeFormat DisplayNames DurationFormat ListFormat NumberFormat PluralRules RelativeTimeFormat Segmenter'

export function restoreSettings(settings: WorldSettings): void {
  const { formats, language, userAgent, isIos, homeScreen, dataSaver, insecure } = settings
  const navigators = Object.getPrototypeOf(navigator)
  if (formats) restoreFormats(formats)
  // A worker's navigator does not follow the browser's setting.
  if (language && navigator.language !== language) {
    const languages = Object.freeze([language])
    overrideGetter(navigators, 'language', () => language)
    overrideGetter(navigators, 'languages', () => languages)
  }
  if (isIos && userAgent === navigator.userAgent) {
    overrideGetter(navigators, 'platform', () => /iPhone|iPad/.exec(userAgent)?.[0] ?? 'MacIntel')
    overrideGetter(navigators, 'vendor', () => 'Apple Computer, Inc.')
    delete navigators.userAgentData
  }
  if (isIos) defineValue(navigators, 'standalone', !!homeScreen)
  if (dataSaver) {
    if (!('connection' in navigators)) defineValue(navigators, 'connection', new EventTarget())
    defineValue(realm.navigator.connection, 'saveData', true)
  }
  if (insecure) defineValue(realm, 'isSecureContext', false)
}

/** A browser has one setting for its language and its formats. A phone may have two, and its own digits or calendar. */
function restoreFormats({ locale, digits, calendar }: Formats): void {
  const usual = new Intl.DateTimeFormat(locale).resolvedOptions()
  const wanted = new Intl.Locale(locale, {
    numberingSystem: digits === usual.numberingSystem ? undefined : digits,
    calendar: calendar === usual.calendar ? undefined : calendar,
  }).toString()
  if (wanted === new Intl.DateTimeFormat().resolvedOptions().locale) return

  const withDefault = ([locales, ...rest]: unknown[]): unknown[] => {
    const isMissing =
      locales === undefined || locales === 'default' || (Array.isArray(locales) && locales.length === 0)
    return [isMissing ? wanted : locales, ...rest]
  }
  for (const name of INTL_CLASSES.split(' ')) overrideConstructor(Intl, name, withDefault)
  const methods: [object, string][] = [
    [Number.prototype, 'toLocaleString'],
    [BigInt.prototype, 'toLocaleString'],
    [Date.prototype, 'toLocaleString'],
    [Date.prototype, 'toLocaleDateString'],
    [Date.prototype, 'toLocaleTimeString'],
    [String.prototype, 'toLocaleLowerCase'],
    [String.prototype, 'toLocaleUpperCase'],
  ]
  for (const [owner, name] of methods)
    overrideMethod(owner, name, (original, args) => original(...withDefault(args)))
  overrideMethod(String.prototype, 'localeCompare', (original, [other, ...rest]) =>
    original(other, ...withDefault(rest)),
  )
}

/** Removes a name such as `Array.at` from both the class and its prototype, since the probe does not distinguish them. */
export function removeBuiltIns(paths: string[]): void {
  for (const path of paths) {
    const [name = '', ownerName] = path.split('.').reverse()
    const owner = ownerName ? (realm[ownerName] ?? realm[`Worker${ownerName}`]) : realm
    // A worker inherits some of its globals.
    const holders = ownerName ? [owner, owner?.prototype] : [realm, realm.WorkerGlobalScope?.prototype]
    for (const holder of holders) if (holder) Reflect.deleteProperty(holder, name)
  }
}
