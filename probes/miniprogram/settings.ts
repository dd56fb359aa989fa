import type { ProbeModule } from '../core/kernel.ts'
import type { PhoneSettings } from '../core/phone-wire.ts'
import type { DeviceInfo } from '../core/wire.ts'
import { orUndefined } from './platform.ts'
import type { Surroundings } from './vendors.ts'

function settingsOf({ vendor }: Surroundings): PhoneSettings {
  const { language, windowWidth, windowHeight, fontSizeScaleFactor, fontSizeSetting, theme } =
    orUndefined(vendor.system) || {}
  return {
    locale: language,
    // Many Android hosts have no `Intl`.
    timeZone: orUndefined(() => Intl.DateTimeFormat().resolvedOptions().timeZone),
    utcOffsetMinutes: -new Date().getTimezoneOffset(),
    viewport: windowWidth && windowHeight ? [windowWidth, windowHeight] : undefined,
    textPercent: Math.round(fontSizeScaleFactor * 100) || undefined,
    fontSizeSetting,
    dark: theme && theme === 'dark',
  } as PhoneSettings
}

/** Keeps `info.settings` up to date. The person changes settings outside the app, so they are reread at each return. */
export function settingsModule(info: DeviceInfo, surroundings: Surroundings): ProbeModule {
  return {
    start(kernel) {
      const measure = kernel.guard(() => {
        if (!kernel.isPaused()) info.settings = settingsOf(surroundings)
      })
      measure()
      kernel.onFlush(measure)
      for (const event of ['onAppShow', 'onThemeChange', 'onWindowResize']) surroundings.own[event]?.(measure)
    },
  }
}
