import { fromModule } from '../core/commands.ts'
import type { ProbeModule } from '../core/kernel.ts'
import { doNothing } from '../core/text.ts'

/**
 * The commands that the relay can send to a page.
 * The code that inspects the page is large, so it is loaded on first use.
 */
export const commandsModule: ProbeModule = {
  commands: {
    inspect: fromModule('look'),
    screenshot: fromModule('look'),
  },
  start(kernel) {
    kernel.onView(({ card }) => {
      // If the module cannot be loaded now, the next view tries again.
      if (card?.watch) kernel.load('look').catch(doNothing)
    })
  },
}
