import { expect, test } from 'vitest'
import { nameDevice } from './devices.ts'

const IPHONE =
  'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko)'
const ANDROID = 'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36'
const MAC =
  'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Safari/605.1.15'

test.each([
  [{ userAgent: `${IPHONE} Version/17.5 Mobile/15E148 Safari/604.1` }, 'iPhone|iOS 17|Safari 17'],
  [{ userAgent: `${IPHONE} Mobile/15E148 MicroMessenger/8.0.49` }, 'iPhone|iOS 17|WeChat 8'],
  [{ userAgent: `${IPHONE} Mobile/21F79 AlipayClient/10.6.0` }, 'iPhone|iOS 17|Alipay 10'],
  [
    { userAgent: `Mozilla/5.0 (Linux; Android 10; K) ${ANDROID}`, model: 'Pixel 8', osVersion: '15.0.0' },
    'Pixel 8|Android 15|Chrome 126',
  ],
  [{ userAgent: `Mozilla/5.0 (Linux; Android 10; K) ${ANDROID}` }, 'Android phone|Android 10|Chrome 126'],
  [
    { userAgent: `Mozilla/5.0 (Linux; Android 13; V2217A Build/TP1A; wv) ${ANDROID}` },
    'V2217A|Android 13|Android WebView 126',
  ],
  [{ userAgent: MAC, touch: true }, 'iPad|iPadOS|Safari 17'],
  [{ userAgent: 7 }, 'Unknown phone||Unknown browser'],
])('names %j', (info, expected) => {
  expect(Object.values(nameDevice({ platform: 'h5', ...info })).join('|')).toBe(expected)
})

test('tells a mini program’s simulator from a phone', () => {
  expect(nameDevice({ platform: 'wechat', model: 'iPhone 15', simulator: true }).browser).toBe(
    'WeChat simulator',
  )
})
