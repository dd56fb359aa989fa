import { expect, test } from 'vitest'
import { linesOfSelector } from './rule-lines.ts'

const SHEET = `/* .pay { } */
.pay{color:red}
@media (max-width: 500px) {
  .pay { color: blue }
}
form>input[type='tel'],
  .pay-later { margin: 0 }`

test.each([
  ['.pay', SHEET, [2, 4]],
  ['.pay', SHEET.replaceAll('\n', '\r\n'), [2, 4]],
  ['form > input[type="tel"], .pay-later', SHEET, [6]],
  ['.pay-later', SHEET, []],
  ['.pay[data-v-1a2b3c]', '<template><p/></template>\n<style scoped>\n.pay { top: 0 }\n</style>', [3]],
  ['._pay_1x2y3_2', SHEET, [2, 4]],
  ['& .icon', '.pay {\n  top: 0;\n  .icon { top: 1px }\n}', [3]],
])('the lines of %s', (selector, text, lines) => {
  expect(linesOfSelector(text, selector)).toEqual(lines)
})
