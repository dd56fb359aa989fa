import { expect, test } from 'vitest'
import { createStackRepair } from './stacks.ts'

const repair = (isReplaced) => createStackRepair([['/w.js', 2, 14, 40, 9]], () => isReplaced)

test.each([
  ['    at run (https://a.test/w.js?v=1:2:60)', '    at run (https://a.test/w.js?v=1:2:20)'],
  ['run@https://a.test:8/w.js:2:60', 'run@https://a.test:8/w.js:2:20'],
  ['run@https://a.test/w.js:3:60', 'run@https://a.test/w.js:3:60'],
  ['run@https://a.test/lib/w.js:2:60', 'run@https://a.test/lib/w.js:2:60'],
  ['probe@https://a.test/w.js:10:5\nrun@https://a.test/w.js:9:5', 'run@https://a.test/w.js:9:5'],
])('%s reads as it would without the probe', (stack, repaired) => {
  expect(repair(false)(stack)).toBe(repaired)
})

test('the frames of a worker whose script has been replaced are marked', () => {
  expect(repair(true)('Error: x\n    at https://a.test/w.js:3:1')).toBe(
    'Error: x\n    at https://a.test/w.js:3:1 in an older copy',
  )
})
