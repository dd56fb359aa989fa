/**
 * Restores the phone's settings that affect CSS. Any that the browser cannot emulate are written into the style sheets.
 */
import type { DeviceScript, StyleRule, WorldSettings } from '../../../../probes/core/replay/world.ts'
import { fulfillWithBody } from '../base/fulfill.ts'
import type { Tab } from '../base/tab.ts'

const SIDES = ['top', 'right', 'bottom', 'left']
/** In pixels, at the default setting. */
const IOS_TEXT_STYLES = {
  body: 17,
  headline: 17,
  callout: 16,
  subheadline: 15,
  footnote: 13,
  caption1: 12,
  caption2: 11,
  title1: 28,
  title2: 22,
  title3: 20,
}
const IOS_LINE_HEIGHT = 1.29

export async function restoreStyles(
  tab: Tab,
  { textPercent = 100, isIos, safeArea, homeScreen }: WorldSettings,
): Promise<Pick<DeviceScript, 'styleRules' | 'rootPercent'>> {
  const scale = textPercent / 100
  const fontSizes = { standard: Math.round(16 * scale), fixed: Math.round(13 * scale) }
  const insets = Object.fromEntries(SIDES.map((side, index) => [side, Math.round(safeArea?.[index] ?? 0)]))
  const hasTextSize = isIos || scale === 1 || (await tellChromium(tab, 'Page.setFontSizes', { fontSizes }))
  const hasInsets = !safeArea || (await tellChromium(tab, 'Emulation.setSafeAreaInsetsOverride', { insets }))
  const styleRules = [
    ...(isIos ? iosTextRules(scale) : []),
    ...(hasInsets ? [] : insetRules(insets)),
    ...(homeScreen ? HOME_SCREEN_RULES : []),
  ]
  if (styleRules.length > 0) await rewriteSheets(tab, styleRules)
  return { styleRules, rootPercent: hasTextSize ? undefined : textPercent }
}

/** Returns false in another engine, or in a Chromium that is too old. The setting lasts while the CDP session is open. */
async function tellChromium(
  { context, page }: Tab,
  method: 'Page.setFontSizes' | 'Emulation.setSafeAreaInsetsOverride',
  parameters: object,
): Promise<boolean> {
  try {
    const session = await context.newCDPSession(page)
    await session.send('Page.enable')
    await session.send(method, parameters as never)
    return true
  } catch {
    return false
  }
}

function iosTextRules(scale: number): StyleRule[] {
  return Object.entries(IOS_TEXT_STYLES).map(([style, size]) => [
    String.raw`\bfont\s*:\s*-apple-system-(?:short-|tall-)?${style}\b`,
    `font:${style === 'headline' ? 600 : 400} ${Math.round(size * scale)}px/${IOS_LINE_HEIGHT} system-ui`,
  ])
}

function insetRules(insets: Record<string, number>): StyleRule[] {
  return Object.entries(insets).map(([side, inset]) => [
    String.raw`env\(\s*safe-area-inset-${side}\s*(?:,(?:[^()]|\([^()]*\))*)?\)`,
    `${inset}px`,
  ])
}

const HOME_SCREEN_RULES: StyleRule[] = [
  [String.raw`\(\s*display-mode\s*:\s*standalone\s*\)`, '(min-width:0px)'],
  [String.raw`\(\s*display-mode\s*:\s*browser\s*\)`, '(max-width:0px)'],
]

async function rewriteSheets({ context, origin }: Tab, rules: StyleRule[]): Promise<void> {
  await context.route(
    (url) => url.origin === origin,
    async (route) => {
      if (route.request().resourceType() !== 'stylesheet') return route.fallback()
      try {
        const response = await route.fetch({ maxRedirects: 0 })
        // Decode as Latin-1, which encodes back to the same bytes whatever the sheet's real encoding is.
        const css = (await response.body()).toString('latin1')
        const changed = rules.reduce(
          (text, [pattern, by]) => text.replace(new RegExp(pattern, 'gi'), by),
          css,
        )
        await fulfillWithBody(route, response, Buffer.from(changed, 'latin1'))
      } catch {
        // A request may still be under way as the browser closes.
        await route.abort().catch(() => {})
      }
    },
  )
}
