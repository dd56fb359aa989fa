/** Returns a deterministic `Math.random`, seeded with four 32-bit numbers. The generator is sfc32. */
export function seededRandom([a = 0, b = 0, c = 0, counter = 0]: number[]): () => number {
  function next(): number {
    const sum = (a + b + counter) | 0
    counter = (counter + 1) | 0
    a = b ^ (b >>> 9)
    b = (c + (c << 3)) | 0
    c = (((c << 21) | (c >>> 11)) + sum) | 0
    return sum >>> 0
  }
  // Fill all 53 bits, because apps build ids from the digits.
  return () => (next() + (next() >>> 11) / 0x200000) / 0x100000000
}
