import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createMasker } from './mask.ts'

const masker = createMasker('salt', { mask: true, maskKeys: [] })
const SECRET = 'hunter2hunter2'
const PLACES = [
  'https://shop.test/pay?access_token=$&next=1',
  'https://shop.test/#id_token=$',
  '/login?back=%2Fpay%3Ftoken%3D$%26a%3D1',
  'postgres://app:$@db/orders',
  'user%5Bpassword%5D=$&remember=1',
  '{"apiKey":"$","n":1}',
  '{"body":"{\\"secret\\":\\"$\\"}"}',
  "{ password: '$' }",
  'x-api-key: $',
  'Authorization: Bearer $',
  'sent Bearer $ to the API',
  'Cookie: sid=$',
  'Content-Disposition: form-data; name="password"\r\n\r\n$\r\n--',
]
const withoutMasks = (text) => text.replace(/\[masked \d+ #\w+\]/g, '$')

test.each(
  'apiKey x-api-key API_KEY access_token refreshToken Authorization set-cookie newPassword client_secret cvv'.split(
    ' ',
  ),
)('%s names a secret', (key) => {
  expect(masker.isSecretKey(key)).toBe(true)
})

test.each(
  'total_tokens tokenizer token_type max_tokens author key passenger passwordLength shipping'.split(' '),
)('%s names none', (key) => {
  expect(masker.isSecretKey(key)).toBe(false)
})

test.each(PLACES)('masks the secret in %j, and nothing else', (place) => {
  const masked = masker.text(place.replace('$', SECRET))
  expect(withoutMasks(masked)).toBe(place.replace('sid=', ''))
})

test('masks a JWT or a well-known key with no name beside it', () => {
  expect(
    withoutMasks(masker.text(`got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOjF9.c2ln and sk-${'a'.repeat(24)}.`)),
  ).toBe('got $ and $.')
})

test('a mask shows the length and whether the value changed, within one session only', () => {
  expect(masker.hide(SECRET)).toMatch(/^\[masked 14 #\w{4}\]$/)
  expect(masker.hide(`Bearer ${SECRET}`)).toBe(`Bearer ${masker.hide(SECRET)}`)
  expect(masker.hide('hunter3hunter3')).not.toBe(masker.hide(SECRET))
  expect(createMasker('other', { mask: true, maskKeys: [] }).hide(SECRET)).not.toBe(masker.hide(SECRET))
})

test.each(['token=&a=1', 'Authorization: Bearer undefined', '{"token":null}'])(
  'the missing secret in %s stays visible',
  (text) => {
    expect(masker.text(text)).toBe(text)
  },
)

test('keys can be added, and masking switched off for all but passwords', () => {
  expect(withoutMasks(createMasker('salt', { mask: true, maskKeys: ['id_card'] }).text('idCard=110'))).toBe(
    'idCard=$',
  )
  const off = createMasker('salt', { mask: false, maskKeys: [] })
  off.known.push('typed-in')
  expect(withoutMasks(off.text('token=abc, typed-in'))).toBe('token=abc, $')
})

test('no secret survives, and masking again on the relay changes nothing', () => {
  const property = fc.property(
    fc.constantFrom(...PLACES),
    fc.stringMatching(/^[A-Za-z0-9]{12,40}$/),
    (place, secret) => {
      const masked = masker.text(place.replace('$', secret))
      expect(masked).not.toContain(secret)
      expect(masker.text(masked)).toBe(masked)
    },
  )
  fc.assert(property, { seed: 4, numRuns: 500 })
})

test('no repeated pattern makes masking stall', () => {
  const pieces = [
    'a',
    ' ',
    '"',
    '\\',
    '\\"',
    '{',
    '[',
    ':',
    '=',
    '://',
    '%3D',
    '-',
    '.',
    'eyJ',
    'sk-',
    'Bearer ',
    'token=',
    'token%3D',
    'pass',
    'password',
    'cookie:',
    '[masked ',
    '1',
  ]
  const property = fc.property(
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }),
    (unit) => {
      const text = unit.join('').repeat(300_000 / unit.join('').length)
      // A linear scan takes milliseconds and a quadratic one minutes. Only a context's limit can stop a regex.
      const masked = runInNewContext('mask(text)', { mask: masker.text, text }, { timeout: 10_000 })
      expect(masked.length).toBeLessThan(text.length * 10)
    },
  )
  fc.assert(property, {
    seed: 5,
    numRuns: 120,
    endOnFailure: true,
    examples: pieces.map((piece) => [[piece]]),
  })
})
