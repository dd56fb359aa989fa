/**
 * The entry point of `kit.cjs`, which is copied into a folder beside a saved test,
 * together with the data that it reads.
 */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BrowserContextOptions, Page } from '@playwright/test'
import type { Lulls } from '../../../probes/core/replay/steps.ts'
import type { Traffic } from '../../../probes/core/replay/traffic.ts'
import type { World } from '../../../probes/core/replay/world.ts'
import { prepareTab } from './base/tab.ts'
import { createPerson, type Person } from './person/person.ts'
import { serveTraffic, trafficPrelude } from './traffic/traffic.ts'
import { createWitness, type Witness } from './witness.ts'
import { contextOptions, restoreDevice, restoreStoredData, restoreWorkers } from './world/world.ts'

function read<Data>(name: string): Data | undefined {
  const file = join(__dirname, name)
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined
}

const world = read<World>('phone.json') as World

/** The phone's settings, as the options of a browser context. */
export const phone: BrowserContextOptions = contextOptions(world)

/** Restores the phone's stored data, clock and responses in a page that has loaded nothing. `address` is the app's URL. */
export async function restore(page: Page, address: string): Promise<{ person: Person; witness: Witness }> {
  const tab = prepareTab(page, new URL(address).origin, join(__dirname, 'page'))
  const traffic = read<Traffic>('responses.json')
  if (traffic) await serveTraffic(tab, traffic)
  await restoreStoredData(tab, world)
  const witness = await createWitness(tab)
  await restoreDevice(tab, world)
  await restoreWorkers(tab, world, traffic && trafficPrelude(tab, traffic))
  return { person: await createPerson(tab, read<Lulls>('pauses.json')), witness }
}
