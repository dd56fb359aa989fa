import { expect, test } from 'vitest'
import { hasArea, isOpaque, leftByClipPath } from './paint.ts'

test.each([
  ['inset(100%)', false],
  ['inset(50%)', false],
  ['inset(0px 100% 0px 0px)', false],
  ['circle(0px at 50% 50%)', false],
  ['polygon(0px 0px, 0px 0px, 0px 0px)', false],
  ['inset(4px round 8px)', true],
  ['inset(calc(10% + 1px))', true],
  ['circle(at 50% 50%)', true],
  ['polygon(evenodd, 0px 0px, 100% 0px, 50% 100%)', true],
  ['url("#shape")', true],
])('clip-path %s leaves something: %s', (clipPath, expected) => {
  expect(hasArea(leftByClipPath(clipPath, { left: 10, top: 10, right: 110, bottom: 50 }))).toBe(expected)
})

test.each([
  ['linear-gradient(rgb(255, 255, 255), rgb(204, 204, 255))', 'repeat', 'auto', true],
  ['linear-gradient(rgba(0, 0, 0, 0), rgb(0, 0, 0))', 'repeat', 'auto', false],
  ['url("photo.jpg")', 'no-repeat', 'cover', true],
  ['url("icon.png")', 'no-repeat', 'auto', false],
  ['none', 'repeat', 'auto', false],
])('%s %s %s covers: %s', (backgroundImage, backgroundRepeat, backgroundSize, expected) => {
  const style = { backgroundColor: 'rgba(0, 0, 0, 0)', backgroundImage, backgroundRepeat, backgroundSize }
  expect(isOpaque(style)).toBe(expected)
})
