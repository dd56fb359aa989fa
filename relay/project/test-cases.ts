const STARTS_A_TEST =
  /^\s*((test|it|describe|tap)( \. (each|describe|serial))? ?\(|(async )?def test|func Test|@Test|#\[test\]|it ["'])/
const ONLY_LOADS = /^\s*(import\b|from \S+ import\b|(const|let|var) [^=]*= require ?\()/
const ONLY_CLOSES = /^[\s)\]};,]*$|^\s*end$/

/** Splits a test file's lines into its cases, so that adding a case can be told from editing or disabling one. */
export function splitIntoCases(lines: string[]): string[] {
  const cases: string[][] = [[]]
  for (const line of lines) {
    if (STARTS_A_TEST.test(line)) cases.push([])
    // Ignore imports and closing brackets: a new case may need a new import,
    // and moves the bracket that closes its group.
    if (!ONLY_LOADS.test(line) && !ONLY_CLOSES.test(line)) cases.at(-1)?.push(line)
  }
  return cases.map((own) => own.join('\n'))
}
