import { expect, test } from 'vitest'
import { isAnsweredByApp } from './request-servers.ts'

const isApps = (url, page = 'https://shop.test/cart') =>
  isAnsweredByApp({ data: { url, status: 200 } }, { url: page })

test('a response from any loopback host counts as the app’s', () => {
  for (const host of ['localhost', 'api.localhost', '127.0.0.1', '127.0.0.2', '0.0.0.0', '[::1]'])
    for (const port of ['', ':3000']) expect(isApps(`http://${host}${port}/orders`), host).toBe(true)
})

test('a response from another host counts only if that is the page’s host', () => {
  for (const host of [
    'pay.test',
    'notlocalhost',
    'localhost.pay.test',
    '127.0.0.1.pay.test',
    '[2001:db8::1]',
  ])
    expect(isApps(`http://${host}/orders`), host).toBe(false)
  expect(isApps('https://shop.test:8443/orders')).toBe(true)
  expect(isApps('http://[2001:db8::1]:3000/orders', 'http://[2001:db8::1]/')).toBe(true)
  expect(isApps('http://[2001:db8::2]/orders', 'http://[2001:db8::1]/')).toBe(false)
})
