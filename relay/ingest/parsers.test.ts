import fc from 'fast-check'
import { expect, test } from 'vitest'
import { assertOnHostileText } from '../../e2e/hostile-text.ts'
import { createMasker } from '../../probes/core/mask.ts'
import { EVIDENCE_KINDS } from '../../probes/core/wire.ts'
import { Refusal } from '../errors.ts'
import { compareOutlines, outlineOf } from '../model/diff.ts'
import { openAttempt } from '../store/attempts.ts'
import { createMemoryJournal } from '../store/memory.ts'
import { renderDetail } from '../text/detail.ts'
import { digest } from '../text/digest.ts'
import { parseSyncMessage } from './messages.ts'
import { postedLines } from './posted.ts'
import { createSyncReceiver } from './sync.ts'

const JSON_TOKENS = [
  '{',
  '}',
  '[',
  ']',
  '"',
  '\\',
  ':',
  ',',
  '\n',
  '\r',
  ' ',
  '1',
  'e999',
  '{"a":"',
  '"}',
  '{}\n',
  'token=',
  '{"a":',
]
const masker = createMasker('salt', { mask: true, maskKeys: [] })

test.each([
  [
    'a body posted to /log',
    (text) => postedLines(Buffer.from(text), masker, { nesting: 100, requestEvents: 10_000 }),
  ],
  ['a sync message', (text) => parseSyncMessage(text, 100)],
])('any text, as %s, is read or refused in linear time', (_what, parse) => {
  assertOnHostileText(JSON_TOKENS, (text) => {
    try {
      parse(text)
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal)
    }
  })
})

test('whatever a device puts in an event is stored, and can be shown as plain text', async () => {
  const keys =
    'args message name stack url status method selector label lost fault event error marks attempt result note id file model userAgent toString'.split(
      ' ',
    )
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom({ toString: 1, valueOf: 1 }, [{ toString: 1 }], 'a1', '\x1b[2J\n'),
  )
  const fields = fc.dictionary(fc.constantFrom(...keys), odd)
  const names = 'log error load fetch click scroll answer report screenshot watch __proto__'.split(' ')
  const event = fc.record({
    kind: fc.constantFrom(...EVIDENCE_KINDS, 'card'),
    name: fc.constantFrom(...names),
    data: fc.oneof(fields, odd),
  })
  const property = fc.asyncProperty(
    fc.array(event, { minLength: 1, maxLength: 12 }),
    fields,
    async (sent, info) => {
      const journal = createMemoryJournal()
      const lines = []
      openAttempt(journal, {
        trigger: { type: 'checkpoint' },
        phase: 'pre-fix',
        expect: [],
        expectAbsent: [],
      })
      journal.subscribe((written) => lines.push(...written))
      const receive = createSyncReceiver({
        journal,
        locate: () => ({}),
        isFull: () => false,
        hasFile: () => false,
        lookBack() {},
      })
      const events = sent.map((one, i) => ({ ...one, n: i + 1, t: Date.now() }))
      const batches = [{ stream: 's', startedAt: 0, to: events.length, events }]
      const message = {
        v: 1,
        id: 1,
        key: 'a-long-key',
        stream: 's',
        startedAt: 0,
        sentAt: Date.now(),
        last: 0,
        rev: 0,
        batches,
      }
      const { acks } = await receive(
        parseSyncMessage(JSON.stringify({ ...message, info: { ...info, platform: 'h5' } }), 100),
      )
      expect(acks.s).toBe(events.length)
      const { rows } = digest(lines, { bytes: 500, expected: [], preexisting: [] })
      expect(
        rows.join('') +
          lines
            .map((line) => renderDetail(line))
            .join('')
            .replaceAll('\n', ''),
      ).not.toMatch(/\p{Cc}/u)
      const outlines = lines.map(outlineOf)
      expect(compareOutlines(outlines, outlines).changes).toEqual([])
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 400 })
})
