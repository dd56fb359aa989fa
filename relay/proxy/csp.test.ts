import { expect, test } from 'vitest'
import { allowProbe } from './csp.ts'

const HTTP = 'https://a.test/__tapline/'
const WS = 'wss://a.test/__tapline/'
const allow = (...policies) =>
  allowProbe(
    policies.map((policy) => ['Content-Security-Policy', policy]),
    'https://a.test',
    () => {},
  )

test.each([
  "default-src 'self'",
  "img-src 'none'; frame-ancestors 'none'",
  'default-src https: wss:',
  "script-src 'nonce-abc' 'strict-dynamic'; connect-src *",
])('leaves %s alone', (policy) => expect(allow(policy).headers[0][1]).toBe(policy))

test.each([
  ["default-src 'none'", `default-src 'none'; connect-src ${HTTP} ${WS}; script-src ${HTTP}`],
  ["script-src 'unsafe-inline'", `script-src 'unsafe-inline' ${HTTP}`],
  ["script-src 'self'; Script-Src-Elem cdn.test", `script-src 'self'; script-src-elem cdn.test ${HTTP}`],
  ["connect-src https:, script-src 'none'", `connect-src https: ${WS},script-src ${HTTP}`],
])('adds only the probe to %s', (policy, amended) => {
  expect(allow(policy)).toMatchObject({ nonce: undefined, headers: [['Content-Security-Policy', amended]] })
})

test("reuses the page's nonce, in every policy that needs one", () => {
  const { nonce, headers } = allow(
    "style-src 'nonce-css'; script-src 'nonce-a+b='",
    "script-src 'strict-dynamic'",
  )
  expect(nonce).toBe('a+b=')
  expect(headers[1][1]).toBe("script-src 'strict-dynamic' 'nonce-a+b='")
})

test('makes a nonce only where nothing else admits a script', () => {
  const policy = "script-src 'self' 'sha256-x' 'strict-dynamic'"
  const { nonce, headers } = allow(policy)
  expect(nonce).toHaveLength(24)
  expect(headers[0][1]).toBe(`${policy} 'nonce-${nonce}'`)
  expect(allow().amendMeta(policy)).toBe(policy)
})
