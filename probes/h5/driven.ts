/** The probe for a browser that Playwright drives. It shows no card, and reports through a binding, not the network. */
import { startProbe } from '../core/probe.ts'
import type { Settings } from '../core/wire.ts'
import { startPointLogger } from '../web/calls/points.ts'
import { describeDevice } from './device.ts'
import { LATER_RECORDERS } from './later-recorders.ts'
import { createPlatform } from './platform.ts'
import { pageRecorders } from './recorders.ts'

/** The driver wraps the script in a function that takes these arguments. */
declare const taplineSalt: string
declare const taplineSettings: Partial<Settings>

const page = window as unknown as { __taplineSync(body: string): Promise<string>; tapline?: object }

if (location.protocol !== 'about:' && !page.tapline) {
  const post = (body: string, done: (reply?: string) => void = () => {}): (() => void) => {
    page.__taplineSync(body).then(done, () => done())
    return () => {}
  }
  const platform = createPlatform({ post, beacon: post, sendOnly: true }, describeDevice())
  const probe = startProbe({ ...platform, role: 'driven' }, taplineSalt, taplineSettings)
  /** Returns the message that holds all that is still unsent. */
  const finish = (): string => {
    probe.suspend(true)
    return probe.link.nextRequest(Infinity)
  }
  probe.use(...pageRecorders(probe), ...LATER_RECORDERS)
  probe.onFlush(startPointLogger(probe, window))
  page.tapline = { log: probe.log, finish }
}
