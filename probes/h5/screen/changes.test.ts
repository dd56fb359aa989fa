import { expect, test } from 'vitest'
import { createEpisodes } from './changes.ts'

const places = Array.from({ length: 60 }, () => ({}))
const screenOf = (texts) =>
  texts.flatMap((text, index) => (text ? { element: places[index], role: '', text, top: index * 20 } : []))

/** Shows the first screen, and then the others 100 ms apart. Gives what is told of those. */
function told([first, ...screens], how = {}) {
  const episodes = createEpisodes()
  const see = (texts, t) =>
    episodes.see(screenOf(texts), t, { isPrompted: true, isScrolled: () => false, ...how })
  episodes.see(screenOf(first), 1, { isPrompted: true, isScrolled: () => false })
  episodes.end()
  for (const [index, texts] of screens.entries()) see(texts, 1000 + index * 100)
  return episodes.end()?.change
}

test.each([
  [
    'a change in place',
    [
      ['Cart', '€49'],
      ['Cart', '€0'],
    ],
    { changed: [['€49', '€0']] },
  ],
  ['a flash', [['Cart'], ['Cart', 'Failed'], ['Cart', 'Failed'], ['Cart']], { flashed: [['Failed', 200]] }],
  [
    'text that only moves',
    [
      ['Cart', ''],
      ['', 'Cart'],
    ],
    undefined,
  ],
  ['text that is drawn again', [['Cart'], [''], ['Cart']], undefined],
  ['a second row like the first', [['Tea'], ['Tea', 'Tea']], { appeared: ['Tea'] }],
  [
    'a long list',
    [[], Array.from({ length: 50 }, (_, index) => `Row ${index}`)],
    { appeared: ['Row 0', 'Row 1', 'Row 2'], more: { appeared: 47 } },
  ],
])('%s', (_, screens, expected) => {
  expect(told(screens)).toEqual(expected)
})

test('a clock is named once, and hides nothing beside it', () => {
  const ticks = [0, 1, 2, 3, 4, 5].map((second) => [`12:0${second}`, second === 5 ? 'Sold out' : ''])
  expect(told(ticks, { isPrompted: false })).toEqual({ appeared: ['Sold out'], restless: ['12:03'] })
})

test('an error that follows a line of progress is told', () => {
  const steps = ['Step 1', 'Step 2', 'Step 3', 'Step 4', 'Step 5', 'Disk full'].map((text) => [text])
  expect(told(steps, { isPrompted: false })).toEqual({ appeared: ['Disk full'], restless: ['Step 4'] })
})

test('a counter that the person drives is no clock', () => {
  expect(told([['1'], ['2'], ['3'], ['4'], ['5']])).toMatchObject({ changed: [['1', '5']] })
})

test('what scrolls into view is no change', () => {
  expect(told([['Top'], ['', 'Bottom']], { isScrolled: () => true })).toBeUndefined()
})
