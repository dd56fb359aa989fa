import { expect, test } from 'vitest'
import { hotModuleId, moduleOf, withModules } from './bundle.ts'

const CHUNK = `(globalThis.TURBOPACK||[]).push([document.currentScript,"[project]/app/a.js [app-client] (ecmascript)",((__turbopack_context__) => {
var b = __turbopack_context__.i("[project]/app/b.js [app-client] (ecmascript)");
}),"[project]/app/b.js [app-client] (ecmascript)",((__turbopack_context__) => {
throw new Error()
})])`

test("a hot-updated module's lines count from its place in the chunk", () => {
  const chunk = withModules({ find: (line) => line }, CHUNK)
  const address =
    'https://a.test/_next/static/chunks/x.js?id=%255Bproject%255D/app/b.js+%255Bapp-client%255D+(ecmascript)'
  expect(moduleOf(chunk, hotModuleId(new URL(address))).find(2, 1)).toBe(4)
  expect(moduleOf(chunk, '[project]/app/gone.js')).toBe('unknown')
})
