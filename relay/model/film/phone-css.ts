import type { Look } from './film.ts'

const ALWAYS = '(min-width:0px)'
const NEVER = '(max-width:0px)'
const SIDES = ['top', 'right', 'bottom', 'left']
const FEATURE =
  /\(\s*(prefers-color-scheme|prefers-reduced-motion|prefers-contrast|display-mode|scripting|(?:any-)?(?:hover|pointer))\s*(?::\s*([\w-]+)\s*)?\)/gi
const SAFE_AREA = /env\(\s*safe-area-inset-(top|right|bottom|left)\s*(?:,[^()]*)?\)/gi

/** Resolves a style sheet's device queries and safe-area insets with the phone's values, instead of this computer's. */
export function asOnPhone(css: string, look: Look): string {
  const answers: Record<string, string> = {
    'prefers-color-scheme': look.dark ? 'dark' : 'light',
    'prefers-reduced-motion': look.reducedMotion ? 'reduce' : 'no-preference',
    'prefers-contrast': look.moreContrast ? 'more' : 'no-preference',
    'display-mode': look.homeScreen ? 'standalone' : 'browser',
    scripting: 'enabled',
    hover: look.touch ? 'none' : 'hover',
    pointer: look.touch ? 'coarse' : 'fine',
  }
  return css
    .replace(FEATURE, (whole, feature: string, asked: string | undefined, offset: number) => {
      // `:not(hover)` is a selector.
      if (/[\w-]/.test(css[offset - 1] ?? '') && !/@media$/i.test(css.slice(Math.max(0, offset - 6), offset)))
        return whole
      const answer = answers[feature.toLowerCase().replace('any-', '')]
      const holds = asked ? asked.toLowerCase() === answer : answer !== 'none' && answer !== 'no-preference'
      return holds ? ALWAYS : NEVER
    })
    .replace(
      SAFE_AREA,
      (_whole, side: string) => `${look.safeArea[SIDES.indexOf(side.toLowerCase())] ?? 0}px`,
    )
}
