import type { JSX } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { StoredLine } from '../../model/base/envelope.ts'
import type { Message } from '../../model/base/messages.ts'
import { checkLine } from '../../model/parse-line.ts'
import type { CallsAfter } from '../../operations/calls.ts'
import type { Overview } from '../../operations/viewer.ts'
import { clip, duration, plain } from '../../plain.ts'
import { conversationOf } from '../../text/agent.ts'
import { clockTime } from '../../text/event.ts'
import { mappedStackOf, panelsOf } from '../../text/opened-row.ts'
import { addressOf, recordingPath, useFetched } from './api.ts'
import { Calls } from './calls.tsx'
import { Code } from './code.tsx'
import { CopyButton, Problem, Section } from './parts.tsx'
import { Value } from './value.tsx'
import { count } from './words.ts'

const LAST_MESSAGES = 8
const MAY_HAVE_CALLS = ['touch', 'input', 'network', 'navigation', 'trace', 'call']

/** Scrolls down to show an opened row's details, but never so far that the row itself leaves the view. */
function reveal(item: HTMLElement): void {
  const scroller = item.closest('.scroller')
  if (!scroller) return
  const own = item.getBoundingClientRect()
  const view = scroller.getBoundingClientRect()
  scroller.scrollTop += Math.max(0, Math.min(own.bottom - view.bottom, own.top - view.top))
}

export function Detail({
  overview,
  seq,
  jumpTo,
}: {
  overview: Overview
  seq: number
  jumpTo(seq: number): void
}): JSX.Element {
  const { value: stored, failure } = useFetched<StoredLine>(
    addressOf(recordingPath(overview.id, `/lines/${seq}`)),
  )
  const line = useMemo(() => stored && checkLine(stored), [stored])
  const mayHaveCalls = !!line?.device && MAY_HAVE_CALLS.includes(line.kind)
  const { value: calls } = useFetched<CallsAfter>(
    mayHaveCalls ? addressOf(recordingPath(overview.id, `/lines/${seq}/calls`)) : undefined,
  )
  const element = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (line && element.current?.parentElement?.contains(document.activeElement))
      reveal(element.current.parentElement)
  }, [line, calls])
  if (!line) return <div class="detail">{failure ? <Problem failure={failure} /> : 'Loading…'}</div>
  const { kind, data, at, ms, loc, code, stack } = line
  const device = overview.devices.find(({ id }) => id === line.device)?.name
  // A `screen` line's `ms` is not a duration. It only gives the moment that shows the change best.
  const took = ms !== undefined && kind !== 'screen' && `took ${duration(ms)}`
  const facts = [clockTime(at), took, device, line.hypothesis]
  const mapped = mappedStackOf(line)
  const messages = conversationOf(line)
  return (
    <div class="detail" ref={element}>
      <div class="about">
        <span>{plain(facts.filter(Boolean).join(' · '))}</span>
        <CopyButton label="Copy JSON" text={() => JSON.stringify(line, null, 2)} />
      </div>
      {kind === 'gap' && (
        <p class="notice warn">Events were lost here, so what is missing nearby may still have happened.</p>
      )}
      {kind === 'loop' && data.evidence && (
        <Section title="The calls that repeat">
          <div class="actions">
            {data.evidence.map((seq) => (
              <button key={seq} type="button" onClick={() => jumpTo(seq)}>
                #{seq}
              </button>
            ))}
          </div>
        </Section>
      )}
      {messages.length > 0 && <Conversation messages={messages} />}
      {!!calls?.calls.length && <Calls {...calls} />}
      <div class="parts">
        {kind === 'look' && data.file && (
          <Section title="Screenshot">
            <img
              src={addressOf(recordingPath(overview.id, `/files/${encodeURIComponent(data.file)}`))}
              alt="The phone’s screen"
            />
          </Section>
        )}
        {code && loc && <Code code={code} file={loc.file} hit={loc.line} />}
        {panelsOf(line).map(
          ({ title, value }) =>
            value !== undefined &&
            value !== null &&
            JSON.stringify(value) !== '{}' && (
              <Section key={title} title={title}>
                <Value value={value} />
              </Section>
            ),
        )}
        {(mapped || stack) && (
          <Section title={mapped ? 'Stack' : 'Stack, as it was sent'}>
            <Value value={mapped || stack} />
          </Section>
        )}
      </div>
    </div>
  )
}

function Conversation({ messages }: { messages: Message[] }): JSX.Element {
  const [isWhole, setWhole] = useState(false)
  const first = isWhole ? 0 : Math.max(0, messages.length - LAST_MESSAGES)
  return (
    <Section title="Conversation">
      {first > 0 && (
        <button type="button" class="quiet" onClick={() => setWhole(true)}>
          Show {count(first, 'earlier message')}
        </button>
      )}
      {messages.slice(first).map(({ role, text, calls }, index) => (
        <div key={first + index} class="message" data-role={role}>
          <span>{clip(role, 20)}</span>
          <div>
            {text && <Value value={text} isProse />}
            {calls.map(({ name, args }, index) => (
              <div key={index}>
                <span class="mono">→ {plain(name)}</span>
                {args !== undefined && <Value value={args} />}
              </div>
            ))}
          </div>
        </div>
      ))}
    </Section>
  )
}
