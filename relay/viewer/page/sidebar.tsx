import type { JSX } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import type { Listing } from '../../operations/sessions.ts'
import { duration, plain } from '../../plain.ts'
import { moveFocusByArrow } from './focus.ts'
import { Pill } from './parts.tsx'
import { type Go, linkTo } from './view-state.ts'
import { count, dateText, sentence } from './words.ts'

const TYPES = { debug: 'Session', agent: 'Agent run', conversation: 'Conversation' }

function ThemeChoice(): JSX.Element {
  const [theme, setTheme] = useState(localStorage.theme ?? 'system')
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = localStorage.theme = theme
  }, [theme])
  return (
    <fieldset class="segments" aria-label="Theme">
      {['system', 'light', 'dark'].map((name) => (
        <button key={name} type="button" aria-pressed={name === theme} onClick={() => setTheme(name)}>
          {sentence(name)}
        </button>
      ))}
    </fieldset>
  )
}

interface Props {
  listing: Listing | undefined
  selected: string | undefined
  /** Tapline cannot be reached, so a recording that the listing shows as live may have ended. */
  isStale: boolean
  /** The recording that is known to have stopped since. */
  stopped: string | undefined
  go: Go
  onMore(): void
}

export function Sidebar({ listing, selected, isStale, stopped, go, onMore }: Props): JSX.Element {
  const older = listing ? listing.total - listing.sessions.length : 0
  const tabStop = listing?.sessions.find(({ id }) => id === selected) ?? listing?.sessions[0]
  function statusOf(id: string, listed: string): string {
    if (listed !== 'live') return listed
    if (id === stopped) return 'stopped'
    return isStale ? 'disconnected' : listed
  }
  function open(event: MouseEvent, recording: string): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return
    event.preventDefault()
    go({ recording })
  }
  return (
    <nav class="sidebar" aria-label="Recordings">
      <div class="brand">Tapline</div>
      <ul onKeyDown={moveFocusByArrow}>
        {listing?.sessions.map(({ id, name, type, status, createdAt, durationMs }) => (
          <li key={id}>
            <a
              href={linkTo({ recording: id })}
              title={id}
              tabIndex={id === tabStop?.id ? 0 : -1}
              aria-current={id === selected ? 'page' : undefined}
              onClick={(event) => open(event, id)}
            >
              <span class="name">{plain(name)}</span>
              <Pill word={statusOf(id, status)} />
              <span class="facts">
                {TYPES[type]} · {dateText(createdAt)} · {duration(durationMs)}
              </span>
            </a>
          </li>
        ))}
        {older > 0 && (
          <li>
            <button type="button" onClick={onMore}>
              Show more of {count(older, 'older recording')}
            </button>
          </li>
        )}
      </ul>
      <ThemeChoice />
    </nav>
  )
}
