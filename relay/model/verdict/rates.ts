const Z_95 = 1.96
const CHANCE = 0.05

/** Wilson's 95% interval, which stays accurate for few runs and for rates near 0 or 1. */
export function failureInterval(failed: number, total: number): [number, number] {
  const centre = failed + Z_95 ** 2 / 2
  const spread = Z_95 * Math.sqrt((failed * (total - failed)) / total + Z_95 ** 2 / 4)
  const bound = (sign: number): number =>
    Math.min(1, Math.max(0, (centre + sign * spread) / (total + Z_95 ** 2)))
  return [bound(-1), bound(1)]
}

/**
 * How many passes in a row it takes before the chance that an unfixed bug with this failure rate gave them is under 5%.
 */
export function passesNeeded(failed: number, total: number): number {
  return Math.max(1, Math.ceil(Math.log(CHANCE) / Math.log(1 - failed / total)))
}
