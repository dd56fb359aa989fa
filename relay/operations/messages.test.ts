import { expect, test } from 'vitest'
import { kindOf } from '../model/line.ts'
import { checkpoint } from './checkpoint.ts'
import { addLogPoint } from './logpoint.ts'

const opened = (pairUrl) => checkpoint.render({ attempt: 'a1', devices: [], relay: true, pairUrl }, {})

test('a checkpoint offers a QR code only for a link that a phone can reach', () => {
  expect(opened('http://127.0.0.1:4000/pair').split('\n')).toEqual([
    'a1 is open, but no browser has opened the app yet.',
    'Ask the person to open http://127.0.0.1:4000/pair in a browser on this computer. A phone cannot reach it.',
    'Next: tapline await a1',
  ])
  for (const link of ['https://a.trycloudflare.com/pair', 'http://192.168.1.5:4000/pair'])
    expect(opened(link)).toMatch(/no phone is paired yet.*tapline qr/s)
})

test('a log point that is named after its place says that place once', () => {
  const added = (name) => addLogPoint.render({ name, loc: { file: 'src/pay.js', line: 52 } }, {})
  expect(added('pay.js:52')).toMatch(
    /^The log point pay\.js:52 logs just before that line of src\/pay\.js runs/,
  )
  expect(added('total')).toMatch(/^total logs just before src\/pay\.js:52 runs/)
})

test('a storage step does not repeat its kind, which tables print beside it', () => {
  const line = { kind: 'storage', name: 'write', data: { area: 'localStorage', key: 'k', value: '1' } }
  expect(kindOf(line).step(line).what).toBe('write localStorage k')
})
