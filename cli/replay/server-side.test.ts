import { expect, test } from 'vitest'
import { mayRunOnServer } from './server-side.ts'

test.each([
  [true, 'server/prices.py', ''],
  [true, '.env', ''],
  [true, 'vite.config.ts', "server: { proxy: { '/api': backend } }"],
  [true, 'vite.config.ts', undefined],
  [false, 'web/vite.config.ts', "build: { target: 'es2017' }"],
  [false, 'eslint.config.js', ''],
  [false, '.browserslistrc', ''],
  [false, 'src/cart.css', ''],
])('%s: recorded answers may hide a change to %s with %j', (mayHide, file, text) => {
  expect(mayRunOnServer(file, () => text)).toBe(mayHide)
})
