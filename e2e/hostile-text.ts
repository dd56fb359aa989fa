import fc from 'fast-check'

/**
 * Runs `check` on random text made of a parser's own tokens, and on a piece of such text repeated to 400 kB.
 * A parser that is not linear takes minutes on the long text, so the test's timeout is the assertion.
 */
export function assertOnHostileText(tokens, check) {
  const piece = (maxLength) =>
    fc.array(fc.constantFrom(...tokens), { minLength: 1, maxLength }).map((parts) => parts.join(''))
  const flood = fc
    .tuple(piece(3), piece(2), piece(3))
    .map(([head, unit, tail]) => head + unit.repeat(400_000 / unit.length) + tail)
  fc.assert(
    fc.property(fc.oneof(piece(40), fc.string({ unit: 'binary' })), (text) => void check(text)),
    { seed: 3, numRuns: 500 },
  )
  fc.assert(
    fc.property(flood, (text) => void check(text)),
    { seed: 3, numRuns: 40 },
  )
}
