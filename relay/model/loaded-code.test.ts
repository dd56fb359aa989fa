import { expect, test } from 'vitest'
import { codeRunIn, staleCodeIn } from './loaded-code.ts'

const [BEFORE, SAVED, AFTER] = [100, 200, 300]
const copy = (at, files = [], more = {}) => ({ earliest: at, latest: at, from: 'network', files, ...more })
const page = (copies, more = {}) => ({ stream: 's', used: true, document: copy(AFTER), copies, ...more })
const oldPage = (copies, more = {}) => page(copies, { document: copy(BEFORE), ...more })
const probeFrom = (expectedFreshAt) => ({ expect: ['paid'], tally: { expectedFreshAt } })
const [fresh, stale] = [copy(AFTER, ['src/a.js']), copy(BEFORE, ['src/a.js'], { from: 'cache' })]
const bundle = (at, more = {}) => copy(at, [], { mayHold: 'script', ...more })

test.each([
  ['a fresh copy', 'new', 'src/a.js', [page([fresh])]],
  ['a cached copy, whatever probe fired', 'old', 'src/a.js', [page([stale])], probeFrom(AFTER)],
  ['a page restored from before the save', 'old', 'src/a.js', [oldPage([copy(BEFORE, ['src/a.js'])])]],
  ['a copy of unknown age', 'unknown', 'src/a.js', [page([copy(undefined, ['src/a.js'])])]],
  ['a bundle that was not built again', 'old', 'src/a.js', [page([{ ...fresh, builtAt: BEFORE }])]],
  ['one old page and one new', 'unknown', 'src/a.js', [page([stale]), page([fresh])]],
  ['an old page that was left untouched', 'new', 'src/a.js', [page([stale], { used: false }), page([fresh])]],
  ['a hot update of something else', 'unknown', 'src/a.js', [page([stale], { hotUpdatedAt: AFTER })]],
  [
    'a hot update over a socket',
    'new',
    'src/a.js',
    [page([{ ...stale, socketUpdates: true }], { hotUpdatedAt: AFTER })],
  ],
  ['a lazy file that never loaded', 'unknown', 'lazy.js', [page([fresh])]],
  ['a lazy file and its test', 'unknown', 'lazy.js test/lazy.js', [page([fresh])]],
  ['a lazy file and a probe in the server', 'unknown', 'lazy.js', [page([fresh])], probeFrom(0)],
  ['a lazy file and a fresh one', 'new', 'lazy.js src/a.js', [page([fresh])]],
  ['a module beside those that loaded', 'unknown', 'src/b.js', [page([fresh])]],
  ['a cached bundle that names no files', 'unknown', 'lib/b.js', [page([bundle(BEFORE)])], probeFrom(0)],
  ['a fresh bundle that names no files', 'new', 'lib/b.js', [page([bundle(AFTER)])]],
  ['an old build that names no files', 'unknown', 'lib/b.js', [page([bundle(AFTER, { builtAt: BEFORE })])]],
  ['server code and a fresh page', 'new', 'app.py', [page([stale])]],
  ['server code and a later request', 'new', 'app.py', [oldPage([], { requestedAt: AFTER })]],
  ['server code that nothing asked', 'unknown', 'app.py', [oldPage([])]],
  ['server code and its probe', 'new', 'app.py', [oldPage([])], probeFrom(0)],
  ['a template and an old page', 'unknown', 'cart.erb', [oldPage([], { requestedAt: AFTER })]],
  ['new server code and an old script', 'old', 'app.py src/a.js', [page([stale])], probeFrom(0)],
  ['a new script and a server that nothing asked', 'unknown', 'app.py src/a.js', [oldPage([fresh])]],
  [
    'a missing expected probe',
    'unknown',
    'src/a.js',
    [page([fresh])],
    { expect: ['paid'], evidence: { missing: ['paid'] } },
  ],
  ['no proxy and no probe', 'unknown', 'src/a.js', undefined],
  ['no proxy and a probe on a fresh page', 'new', 'src/a.js', undefined, probeFrom(AFTER)],
  ['no proxy and a probe on an old page', 'unknown', 'src/a.js', undefined, probeFrom(BEFORE)],
])('%s is %s', (_name, ran, files, pages, more = {}) => {
  const loaded = pages && { device: 'd', pages, unloaded: ['lazy.js'] }
  const attempt = {
    id: 'a2',
    expect: [],
    evidence: { missing: [] },
    tally: { expectedFreshAt: 0 },
    loaded,
    ...more,
  }
  const change = files.split(' ').map((file) => ({ file, savedAt: SAVED }))
  expect(codeRunIn(attempt, change)).toMatchObject({ ran, why: expect.stringContaining('a2') })
})

test.each([
  [
    'a cached copy',
    [page([stale])],
    /^src\/a.js was edited, but this phone has not fetched it: .* cached. Run/,
  ],
  ['a page from before the save', [oldPage([copy(BEFORE, ['src/a.js'])])], /has not fetched it. Run/],
  ['a fresh copy', [page([fresh])], /^$/],
  ['one old page and one new', [page([stale]), page([fresh])], /^$/],
  ['a copy of unknown age', [page([copy(undefined, ['src/a.js'])])], /^$/],
  ['a hot update', [page([stale], { hotUpdatedAt: AFTER })], /^$/],
  ['a bundle that was not built again', [page([{ ...fresh, builtAt: BEFORE }])], /^$/],
])('an edit is called unfetched only when that is sure: %s', (_name, pages, sentence) => {
  const loaded = { pages, edited: [{ file: 'src/a.js', savedAt: SAVED }] }
  expect(staleCodeIn({ id: 'a1', loaded }) ?? '').toMatch(sentence)
})
