import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

export const here = (path) => fileURLToPath(new URL(path, import.meta.url))

const median = (samples) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)]
const shown = (value) => Number(value.toPrecision(3)).toLocaleString('en')

/**
 * Takes a sample of each contender in turn, after one round of warming up, and prints medians, ranges and the first
 * one's ratio to each other. A contender returns undefined if it lost events.
 */
export async function compare(title, unit, rounds, contenders) {
  const samples = new Map(Object.keys(contenders).map((name) => [name, []]))
  for (let round = 0; round <= rounds; round++) {
    for (const [name, sample] of Object.entries(contenders)) {
      const value = await sample()
      if (round > 0 && value !== undefined) samples.get(name).push(value)
    }
  }
  const [ours] = samples.values()
  console.log(`\n${title} (${unit})`)
  for (const [name, values] of samples) {
    const spread =
      values.length > 0
        ? `${shown(median(values))} (${shown(Math.min(...values))} to ${shown(Math.max(...values))})`
        : ''
    const ratio =
      values !== ours && values.length > 0 && ours.length > 0
        ? `, ratio ${shown(median(ours) / median(values))}`
        : ''
    console.log(
      `  ${name.padEnd(28)} ${spread}${ratio}${values.length < rounds ? ` lost events in ${rounds - values.length} of ${rounds} samples` : ''}`,
    )
  }
  if (ours.length < rounds) throw new Error('Tapline lost events')
}

export async function timed(work) {
  const startedAt = performance.now()
  await work()
  return performance.now() - startedAt
}

/** `busyMs` gives the processor time that the page's main thread has spent in tasks so far. */
export async function watchMainThread(page) {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const busyMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')
      .value * 1000
  return { devtools, busyMs }
}

/** Runs one of `peers/servers.js` in a process of its own. */
export async function startPeer(name, folder) {
  const child = spawn(process.execPath, [here('peers/servers.js'), name], {
    cwd: folder,
    env: { ...process.env, TMPDIR: folder },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  const [about] = await once(child, 'message')
  return { ...about, child }
}
