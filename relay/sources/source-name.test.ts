import { expect, test } from 'vitest'
import { parseSourceName } from './source-name.ts'

test.each([
  ['cart.ts', 'src/cart.ts'],
  ['../../src/%E8%AE%A2%E5%8D%95.vue?vue&type=script', 'src/订单.vue'],
  ['webpack://shop/./src/cart.ts?ab12', 'src/cart.ts'],
  ['webpack://@acme/shop/./src/cart.ts', 'src/cart.ts'],
  ['webpack:///./app/(shop)/page.tsx', 'app/(shop)/page.tsx'],
  ['turbopack:///[project]/app/page.tsx', 'app/page.tsx'],
  ['file:///C:/shop/cart.ts', 'C:/shop/cart.ts'],
  ['/@fs/srv/shop/cart.ts', '/srv/shop/cart.ts'],
])('%s is %s', (source, path) => {
  expect(parseSourceName(source, { urlPath: '/src/cart.js.map' }).path).toBe(path)
})
