import { expect, test } from 'vitest'
import { assertOnHostileText } from '../../e2e/hostile-text.ts'
import { noteFacts } from './connector.ts'
import { createRedactor } from './redact.ts'

test('any line of cloudflared’s is read in linear time, names no foreign host and keeps no secret', () => {
  const redact = createRedactor(['sesame'])
  const tokens = [
    '|',
    ' ',
    'https://',
    'a',
    '.trycloudflare.com',
    '/',
    'dest=',
    '"',
    'sesame',
    '-',
    '\x1b',
    'metrics server on 127.0.0.1:',
    'flag provided but not defined: ',
  ]
  assertOnHostileText(tokens, (line) => {
    const facts = {}
    noteFacts(facts, line)
    expect(facts.hostname ?? 'a.trycloudflare.com').toMatch(/^[\w-]+\.trycloudflare\.com$/)
    expect(/sesame|\p{Cc}/u.test(redact(line))).toBe(false)
  })
})
