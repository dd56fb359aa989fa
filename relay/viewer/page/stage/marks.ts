/** Draws the finger and the keyboard over the page, since the film holds neither. */
import { endOfGesture, type Gesture, type Screen } from '../../../model/film/film.ts'

const FINGER = '#e5268a'

function gestureMarkup(gesture: Gesture, at: number, markMs: number): string {
  const age = Math.max(0, at - endOfGesture(gesture))
  if (age > markMs) return ''
  const points = gesture.points
    .filter(([, , ms], index) => index === 0 || gesture.at + ms <= at)
    .map(([x, y]) => [Number(x), Number(y)])
  const [x, y] = points.at(-1) ?? []
  // A ring and not a dot, so that what was tapped can still be read.
  const shapes = `<polyline points="${points.join(' ')}"/><circle cx="${x}" cy="${y}" r="20"/>`
  return `<g id="finger" fill="none" stroke-linecap="round" stroke-linejoin="round" opacity="${Math.min(1, 3 * (1 - age / markMs))}">
<g stroke="#fff" stroke-width="7">${shapes}</g><g stroke="${FINGER}" stroke-width="4">${shapes}</g></g>`
}

function keyboardMarkup({ width, height, keyboardTop }: Screen, isDark: boolean): string {
  if (keyboardTop === undefined) return ''
  const top = Number(keyboardTop)
  const [ground, text] = isDark ? ['#2b2d31', '#b4b9c2'] : ['#d3d6dc', '#4b515c']
  return `<g id="keyboard"><rect y="${top}" width="${width}" height="${height - top}" fill="${ground}"/>
<text x="${width / 2}" y="${(top + height) / 2}" text-anchor="middle" font-family="sans-serif" font-size="16" fill="${text}">Keyboard</text></g>`
}

interface Marks {
  screen: Screen
  gesture: Gesture | undefined
  at: number
  markMs: number
  isDark: boolean
}

/** Only numbers from the film reach this markup, so nothing needs escaping. */
export function marksMarkup({ screen, gesture, at, markMs, isDark }: Marks): string {
  const finger = gesture ? gestureMarkup(gesture, at, markMs) : ''
  return `<svg width="${screen.width}" height="${screen.height}">${keyboardMarkup(screen, isDark)}${finger}</svg>`
}
