/** The probe for a browser that Playwright drives. It shows no card, and reports through bindings, not the network. */
import { type Probe, startProbe } from '../../core/probe.ts'
import type { DeviceInfo, Settings } from '../../core/wire.ts'
import { describeDevice } from '../device.ts'
import { LATER_RECORDERS } from '../later-recorders.ts'
import { createPlatform } from '../platform.ts'
import { pageRecorders } from '../recorders.ts'

/** The driver wraps the script in a function that takes these arguments. */
declare const taplineSalt: string
declare const taplineSettings: Partial<Settings>

/** Starts further recorders. It may return a function that delivers what they still hold. */
type StartMore = (probe: Probe, info: DeviceInfo) => (() => Promise<unknown>) | undefined

const page = window as unknown as { __taplineSync(body: string): Promise<string>; tapline?: object }

export function startDriven(startMore: StartMore): void {
  if (location.protocol === 'about:' || page.tapline) return
  const post = (body: string, done: (reply?: string) => void = () => {}): (() => void) => {
    page.__taplineSync(body).then(done, () => done())
    return () => {}
  }
  const info = describeDevice()
  const platform = createPlatform({ post, beacon: post, sendOnly: true }, info)
  const probe = startProbe({ ...platform, role: 'driven' }, taplineSalt, taplineSettings)
  probe.use(...pageRecorders(probe), ...LATER_RECORDERS)
  const deliverRest = probe.guard(startMore)(probe, info)

  /** Returns a sync request that holds every event that is still unsent. */
  async function finish(): Promise<string> {
    probe.suspend(true)
    await deliverRest?.()
    return probe.link.nextRequest(Infinity)
  }
  page.tapline = { log: probe.log, finish }
}
