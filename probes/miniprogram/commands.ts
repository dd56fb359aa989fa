import type { ProbeModule } from '../core/kernel.ts'
import { currentUrl } from './pages.ts'
import type { Host } from './vendors.ts'

/** The commands that the relay can send to a mini program. It cannot reload, so `reload` relaunches the current page. */
export function commandsModule(host: Host): ProbeModule {
  const goTo = (path?: string): void => host.reLaunch({ url: path || currentUrl() })
  return {
    worksWhilePaused: true,
    commands: {
      reload() {
        goTo()
        return {}
      },
    },
    start(kernel) {
      kernel.onView(({ card }, isNewCard) => {
        if (!isNewCard || card?.go === undefined) return
        const hasPage = currentUrl() !== '/'
        if (card.go || hasPage) goTo(card.go)
      })
    },
  }
}
