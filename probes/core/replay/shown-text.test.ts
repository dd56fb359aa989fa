import { expect, test } from 'vitest'
import { includesText } from './shown-text.ts'

test.each([
  [true, 'Total\u00a0 €0.00', 'Total €0.00'],
  [true, '10 items, 0 items', '0 items'],
  [true, 'Total 12.50', 'Total 12.5'],
  [true, 'Seats: 1.', 'Seats: 1'],
  [false, '10 items', '0 items'],
  [false, 'Seats: 12', 'Seats: 1'],
])('%s: %j holds %j', (holds, shown, wanted) => expect(includesText(shown, wanted)).toBe(holds))

test('a price that is laid out in parts is found as a person reads it', () => {
  expect(includesText('Total ¥ 26 . 00', '¥26.00')).toBe(true)
  expect(includesText('Seats 26, 00', '26,00')).toBe(false)
})
