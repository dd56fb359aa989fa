import type { ProbeModule } from '../../core/kernel.ts'
import type { PhoneSettings } from '../../core/phone-wire.ts'
import type { DeviceInfo } from '../../core/wire.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'
import type { RawAreas } from '../stored/areas.ts'
import { TEXT_AREAS } from '../stored/text-areas.ts'
import type { BuiltIns } from './built-ins.ts'
import { lackingIn } from './lacking.ts'

const USUAL_TEXT_PX = 16
/** The size of iOS's body text at the default setting. */
const USUAL_IOS_TEXT_PX = 17

/** Keeps `info.settings` up to date. `tell` sends a change to the relay at once. */
export function phoneSettingsModule(
  info: DeviceInfo,
  { builtIns, areas }: { builtIns: BuiltIns | undefined; areas: RawAreas },
  tell: () => void,
): ProbeModule {
  return {
    start(kernel) {
      const blocked = TEXT_AREAS.filter(
        (area) => !(area in areas) || (area === 'cookie' && !navigator.cookieEnabled),
      )
      const fixed = {
        blocked,
        lacks: builtIns && lackingIn(builtIns),
        insecure: Reflect.get(window, 'isSecureContext') === false,
      }
      let viewport: PhoneSettings['viewport']
      // Compare only the width, since the height changes whenever the address bar or the keyboard moves.
      const isResized = (): boolean => viewport?.[0] !== viewportSize()[0]

      const measure = kernel.guard(() => {
        if (kernel.isPaused()) return
        if (isResized()) viewport = viewportSize()
        const settings = { ...formats(), viewport, textPercent: textPercent(), ...preferences(), ...fixed }
        if (JSON.stringify(settings) === JSON.stringify(info.settings)) return
        info.settings = settings as PhoneSettings
        tell()
      })

      // Wait until the page is parsed, so that its viewport tag applies. The badge is added a moment after that.
      const measureOnceParsed = (): void => {
        if (document.readyState !== 'loading') kernel.clock.after(0, measure)
      }
      measureOnceParsed()
      listen(kernel, document, 'readystatechange visibilitychange', measureOnceParsed)
      listen(kernel, window, 'resize', () => isResized() && measureOnceParsed())
      kernel.onView(measureOnceParsed)
      kernel.onFlush(measure)
    },
  }
}

/** The size of the layout viewport. `innerWidth` would shrink as the person zooms in. */
function viewportSize(): [width: number, height: number] {
  const { clientWidth, clientHeight } =
    (document.compatMode === 'BackCompat' && document.body) || document.documentElement
  return [clientWidth, clientHeight]
}

function formats(): PhoneSettings {
  const utcOffsetMinutes = -new Date().getTimezoneOffset()
  const intl = Reflect.get(window, 'Intl') as typeof Intl | undefined
  if (!intl) return { utcOffsetMinutes }
  const { locale, calendar, timeZone } = intl.DateTimeFormat().resolvedOptions()
  const numbers = intl.NumberFormat()
  const digits = numbers.resolvedOptions().numberingSystem
  return { locale, number: numbers.format(1234.5), digits, calendar, timeZone, utcOffsetMinutes }
}

function preferences(): PhoneSettings {
  const matches = (query: string): boolean => matchMedia(query).matches
  const { connection, standalone } = navigator as {
    connection?: { saveData?: boolean }
    standalone?: boolean
  }
  return {
    dark: matches('(prefers-color-scheme:dark)'),
    reducedMotion: matches('(prefers-reduced-motion:reduce)'),
    moreContrast: matches('(prefers-contrast:more),(forced-colors:active)'),
    dataSaver: !!connection?.saveData,
    homeScreen: !!standalone || matches('(display-mode:standalone),(display-mode:minimal-ui)'),
  }
}

/** Measures the text size inside the badge, where the app can neither style nor see the sample. */
function textPercent(): number | undefined {
  const root = document.querySelector(INDICATOR_TAG)?.shadowRoot
  if (!root) return undefined
  const sample = root.appendChild(document.createElement('div'))
  sample.style.cssText = 'font-size:medium;position:absolute;visibility:hidden'
  // Only this font follows the text size setting of iOS. A Mac has the font too, at another size, so check for touch.
  if (navigator.maxTouchPoints > 0) sample.style.font = '-apple-system-body'
  const usual = /apple/.test(sample.style.cssText) ? USUAL_IOS_TEXT_PX : USUAL_TEXT_PX
  const size = parseFloat(getComputedStyle(sample).fontSize)
  sample.remove()
  return Math.round((size / usual) * 100) || undefined
}
