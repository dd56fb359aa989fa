import { fromModule } from '../core/commands.ts'
import type { ProbeModule } from '../core/kernel.ts'
import { doNothing } from '../core/text.ts'

/** What the relay can ask of a page. The code that looks at the page is large, so it is loaded on first use. */
export const commandsModule: ProbeModule = {
  commands: {
    inspect: fromModule('look'),
    screenshot: fromModule('look'),
  },
  start(kernel) {
    kernel.onView(({ card }) => {
      // If it cannot be loaded now, the next view tries again.
      if (card?.watch) kernel.load('look').catch(doNothing)
    })
  },
}
