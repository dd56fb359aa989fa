import { createHash } from 'node:crypto'
import fs, { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { TaplineError } from '../errors.ts'
import { readLines } from '../store/reader.ts'
import { listRecordings } from '../store/recordings.ts'
import { importSession } from './transfer.ts'

let folder: string
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tapline-import-'))
  vi.stubEnv('TAPLINE_HOME', join(folder, 'home'))
})
afterEach(() => {
  vi.restoreAllMocks()
  syncBuiltinESMExports()
  rmSync(folder, { recursive: true })
})

/** Either all of it is stored and reads back, or it is refused with a remedy and leaves nothing. */
async function isImported(text) {
  const home = join(folder, 'home')
  rmSync(home, { recursive: true, force: true })
  fs.mkdirSync(home)
  writeFileSync(join(folder, 'file'), text)
  const result = await importSession.run({ path: 'file' }, { cwd: folder }).catch((error) => error)
  if (result instanceof Error) {
    if (!(result instanceof TaplineError)) throw result
    expect(readdirSync(home, { recursive: true }).filter((name) => name !== 'recordings')).toEqual([])
    return false
  }
  const lastSeqs = listRecordings().map(({ logFile }) => [...readLines(logFile)].at(-1)?.seq ?? 0)
  expect(lastSeqs).toHaveLength(1 + result.others.length)
  expect(lastSeqs.reduce((sum, seq) => sum + seq)).toBe(result.events)
  return true
}

const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('')
const META = { id: 'one', name: 'one', type: 'debug', createdAt: '2026-01-01T00:00:00Z' }
function sealed(values) {
  const text = lines([{ tapline: 'export', format: 1, meta: META }, ...values])
  return text + lines([{ tapline: 'end', sha256: createHash('sha256').update(text).digest('hex') }])
}

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom({ toString: 1 }, [{ toString: 1 }], 'constructor', '../x', 1.5, -1, 1e308, null),
)
const mostly = (...values) => fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...values) }, odd)
const words = (text) => mostly(...text.split(' '))
const someOf = (keys) => fc.dictionary(fc.constantFrom(...keys.split(' ')), odd, { maxKeys: 4 })
const list = (item) => fc.array(item, { minLength: 1, maxLength: 5 })

const exported = list(
  fc.oneof(
    fc.record({ file: words('a.png nul.png'), base64: words('AAAA') }),
    fc.record({
      at: mostly(1),
      kind: words('probe error attempt device note session tunnel run llm'),
      name: words('opened answered closed joined started ended'),
      attempt: words('a1'),
      data: someOf('trigger result info url usage origin status'),
    }),
  ),
).map((values) => sealed(values.map((value, i) => (value.file ? value : { seq: i + 1, ...value }))))
const agentDbgEvent = fc.record({
  event_type: words('RUN_START RUN_END LLM_CALL TOOL_CALL STATE_UPDATE ERROR LOOP_WARNING'),
  ts: words('2026-01-01T00:00:00Z'),
  name: words('find'),
  payload: someOf('run_name error status usage args stack evidence_event_ids'),
})
const conversationEvent = fc
  .tuple(
    words('one two'),
    words('run_start run_end model_request model_response tool_result error'),
    someOf('ts name model args userMessage toolCalls usage messages reason'),
  )
  .map(([conversationId, type, rest]) => ({ conversationId, type, ...rest }))
const inEitherLayout = (event) =>
  list(event).chain((events) => fc.constantFrom(lines(events), JSON.stringify({ events }, null, 1)))

test.each([
  ['an export', exported],
  ['an AgentDbg run', inEitherLayout(agentDbgEvent)],
  ['an NC-Pilot file', inEitherLayout(conversationEvent)],
])('%s, whatever it holds and wherever it is cut, is stored whole or not at all', async (_name, file) => {
  const outcomes = new Set()
  const cut = fc.option(fc.nat(300), { freq: 2, nil: undefined })
  await fc.assert(
    fc.asyncProperty(file, cut, async (text, end) => void outcomes.add(await isImported(text.slice(0, end)))),
    { seed: 3, numRuns: 200 },
  )
  expect(outcomes).toEqual(new Set([true, false]))
})

// On this much, an importer that is not linear takes minutes, so the test's time-out is the check.
test.each(['[', '{"a":', '\\', ' ', '\n', '9', 'Bearer ', 'a='])(
  'a flood of %j is read at once',
  async (unit) => {
    const flood = unit.repeat(400_000 / unit.length)
    const deep = `{"events":[${'['.repeat(100_000)}${']'.repeat(100_000)}]}`
    const outcomes = []
    for (const text of [
      flood,
      deep,
      sealed([{ seq: 1, at: 1, kind: 'error', name: 'e', data: { message: flood } }]),
      lines([{ event_type: 'ERROR', ts: META.createdAt, payload: { message: flood } }]),
      lines([{ conversationId: 'one', type: 'tool_result', args: flood }]),
    ])
      outcomes.push(await isImported(text))
    expect(outcomes).toEqual([false, false, true, true, true])
  },
)

test('when the disk fills between two conversations, neither is kept', async () => {
  const rename = fs.renameSync
  vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (to.includes('second-')) throw Object.assign(new Error('full'), { code: 'ENOSPC' })
    rename(from, to)
  })
  syncBuiltinESMExports()
  const events = ['first', 'second'].map((conversationId) => ({ conversationId, type: 'run_start' }))
  expect(await isImported(lines(events))).toBe(false)
})
