import { waitForState } from '../rig/index.ts'
import { BUGS } from './bugs.ts'
import { expect, showBug, test } from './rig.ts'
import { startTrains } from './trains.ts'

/** `npm run test:replay` sets this to 10. */
const ROUNDS = Number(process.env.REPLAY_ROUNDS ?? 1)
const IN_CI = ['a time zone']

async function timed(work) {
  const startedAt = performance.now()
  return { ...(await work()), seconds: (performance.now() - startedAt) / 1000 }
}

for (const [name, bug] of Object.entries(BUGS)) {
  const tag = IN_CI.includes(name) ? '' : ' @replay'
  test(`${name} is reproduced, explained, and passes after its fix${tag}`, async ({ tapline, phone }) => {
    test.setTimeout(180_000 + ROUNDS * 30_000)
    const trains = await startTrains(tapline)
    const [{ pairUrl }, { page }] = await Promise.all([
      tapline.json('start', trains.port, '--no-tunnel', '--no-open'),
      phone(bug.phone),
    ])
    await page.goto(pairUrl)
    await waitForState(page)
    await page.evaluate(() =>
      Object.assign(localStorage, { theme: 'light', lastStation: 'Bath', visits: 12 }),
    )
    await bug.prepare?.(page)
    await page.reload()
    await showBug(tapline, page, () => bug.steps(page))
    await page.close()
    trains.network.isSlow = false
    const { orders } = trains.network

    const replay = (...flags) => timed(() => tapline.json('replay', 'a1', ...flags))
    const plain = []
    for (let round = 1; round < ROUNDS; round++) plain.push(await replay(...bug.symptom))
    const explained = await replay(...bug.symptom, '--why')
    for (const { result, note } of [...plain, explained]) expect(result, note).toBe('reproduced')
    expect(explained.needs).toMatchObject(bug.needs)

    await trains.fix(bug.fix)
    const after = await replay('--phase', 'post-fix')
    expect(after.result, after.note).toBe('passed')
    expect(trains.network.orders).toBe(orders)
    await trains.close()

    if (plain.length === 0) return
    const loadedAt = tapline.events(({ name, device }) => name === 'load' && device)[1].at
    const person = (tapline.events(({ name }) => name === 'answered')[0].at - loadedAt) / 1000
    const median = plain.map(({ seconds }) => seconds).sort((a, b) => a - b)[Math.floor(plain.length / 2)]
    const matched = [...plain, explained].filter(({ match }) => match.same).length
    const times = [person, median, explained.seconds].map((seconds) => `${seconds.toFixed(1)} s`)
    console.log(
      `${name}: person ${times[0]}, replay ${times[1]}, --why ${times[2]}, ${matched} of ${ROUNDS} matched`,
    )
  })
}
