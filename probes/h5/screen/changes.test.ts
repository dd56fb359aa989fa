import { expect, test } from 'vitest'
import { createEpisodes } from './changes.ts'

const places = Array.from({ length: 60 }, () => ({}))
const screenOf = (texts) =>
  texts.flatMap((text, index) => (text ? { element: places[index], role: '', text, top: index * 20 } : []))

/** Shows the first screen, and then the others 100 ms apart. Returns the change that is reported for those others. */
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
    'a change to the first of several equal texts',
    [
      ['$0', '$0', '$0'],
      ['$5', '$0', '$0'],
    ],
    { changed: [['$0', '$5']] },
  ],
  [
    'a change to a text that is already shown further down',
    [
      ['$5', '$7', '$0'],
      ['$0', '$9', '$0'],
    ],
    {
      changed: [
        ['$5', '$0'],
        ['$7', '$9'],
      ],
    },
  ],
  [
    'a long list',
    [[], Array.from({ length: 50 }, (_, index) => `Row ${index}`)],
    { appeared: ['Row 0', 'Row 1', 'Row 2'], more: { appeared: 47 } },
  ],
])('%s', (_, screens, expected) => {
  expect(told(screens)).toEqual(expected)
})

const line = (...items) => items.map(([element, text]) => ({ element, role: '', text, top: 0 }))
const how = { isPrompted: true, isScrolled: () => false }

test('texts on one line are paired by position only if one element took the place of the other', () => {
  const [first, second, redrawn] = places
  const episodes = createEpisodes()
  episodes.startFrom(line([first, '1'], [second, '2']))
  episodes.see(line([first, '2'], [second, '3']), 1, how)
  expect(episodes.end().change).toEqual({ appeared: ['3'], gone: ['1'] })
  episodes.see(line([first, '2'], [redrawn, '4']), 2, how)
  expect(episodes.end().change).toEqual({ changed: [['3', '4']] })
})

test('text is paired with the earlier text of its own element, and not with its neighbour on the line', () => {
  const [label, price, badge] = places
  const episodes = createEpisodes()
  episodes.startFrom(line([label, 'Sale'], [price, '$5']))
  episodes.see(line([price, '$7']), 1, how)
  expect(episodes.end().change).toEqual({ changed: [['$5', '$7']], gone: ['Sale'] })
  episodes.see(line([badge, 'New'], [price, '$9']), 2, how)
  expect(episodes.end().change).toEqual({ changed: [['$7', '$9']], appeared: ['New'] })
})

test('a clock is named once, and hides nothing beside it', () => {
  const ticks = [0, 1, 2, 3, 4, 5].map((second) => [`12:0${second}`, second === 5 ? 'Sold out' : ''])
  expect(told(ticks, { isPrompted: false })).toEqual({ appeared: ['Sold out'], restless: ['12:01'] })
})

test('an error that follows a line of progress is told', () => {
  const steps = ['Step 1', 'Step 2', 'Step 3', 'Step 4', 'Step 5', 'Disk full'].map((text) => [text])
  expect(told(steps, { isPrompted: false })).toEqual({ appeared: ['Disk full'], restless: ['Step 4'] })
})

test('a counter that the person drives is no clock', () => {
  expect(told([['1'], ['2'], ['3'], ['4'], ['5']])).toEqual({ changed: [['1', '5']] })
})

test('what scrolls into view is no change', () => {
  expect(told([['Top'], ['', 'Bottom']], { isScrolled: () => true })).toBeUndefined()
})

test('a count-down is folded at its first tick, and is no flash', () => {
  const ticks = [[], ['00:15:00'], ['00:14:59'], ['00:14:58']]
  expect(told(ticks, { isPrompted: false })).toEqual({ restless: ['00:14:59'] })
})

test('a time that a slow answer changes is no clock', () => {
  expect(told([['Leaves 07:40'], ['Leaves 09:15']], { isPrompted: false })).toEqual({
    changed: [['Leaves 07:40', 'Leaves 09:15']],
  })
})

test('a number that is wrong for a moment is a flash', () => {
  expect(told([['1 item'], ['0 item'], ['1 item']])).toEqual({ flashed: [['0 item', 100]] })
})

test('a time that was not measured closely is an upper bound', () => {
  expect(told([[], ['Busy'], []], { unwatchedMs: 50 })).toEqual({ flashed: [['Busy', 150, 'at most']] })
})

test('the same words are listed once', () => {
  expect(told([[], ['6', '6', '6', '7']])).toEqual({ appeared: ['6', '7'], more: { appeared: 2 } })
})

test('the pieces of a secret make no row', () => {
  expect(told([['PIN'], ['PIN', '••••'], ['PIN', '••••', '••••']])).toBeUndefined()
})

test.each([
  [true, [{ restless: ['Sale'] }, undefined, undefined]],
  [false, [{ changed: [['New', 'Sale']] }, { restless: ['Gifts'] }, undefined]],
])('a carousel is folded (named as one: %s), but an error within it is told', (isNamed, expected) => {
  const episodes = createEpisodes()
  const slides = (content, ...texts) =>
    texts.map((text) => ({ element: {}, role: '', text, top: 0, track: { content, isNamed } }))
  const how = { isPrompted: false, isScrolled: () => false }
  const order = ['New', 'Sale', 'Gifts', 'New']
  episodes.startFrom(slides('offers', 'New'))
  const rows = [1, 2, 3].map((turn) => {
    episodes.see(slides('offers', order[turn - 1], order[turn]), turn * 2000, how)
    episodes.see(slides('offers', order[turn]), turn * 2000 + 400, how)
    return episodes.end()?.change
  })
  expect(rows).toEqual(expected)
  episodes.see(slides('error', 'Offers failed'), 9000, how)
  expect(episodes.end()?.change).toEqual({ appeared: ['Offers failed'] })
})

test('an error is told again after a second line of progress', () => {
  const episodes = createEpisodes()
  const how = { isPrompted: false, isScrolled: () => false }
  episodes.startFrom(screenOf(['Idle']))
  const rows = [1, 2].map((round) => {
    episodes.noteAct()
    for (const step of [1, 2, 3, 4]) episodes.see(screenOf([`Step ${step}`]), round * 1000, how)
    episodes.end()
    episodes.see(screenOf(['Disk full']), round * 1000, how)
    return episodes.end()?.change
  })
  expect(rows).toEqual([{ appeared: ['Disk full'] }, { appeared: ['Disk full'] }])
})

test('texts are listed in the page’s order, whichever was noticed first', () => {
  expect(told([[], ['', 'Below'], ['Above', 'Below']])).toEqual({ appeared: ['Above', 'Below'] })
  expect(told([['Above', 'Below'], ['Above'], []])).toEqual({ gone: ['Above', 'Below'] })
})
