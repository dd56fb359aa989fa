import type { JSX } from 'preact'
import { clip, plain } from '../../plain.ts'
import { clockTime } from '../../text/event.ts'
import type { Row } from '../../text/row.ts'
import type { Attempt, Group } from './listing.ts'
import { Pill } from './parts.tsx'
import { count, offsetText, REASONS, resultLabel, sentence } from './words.ts'

interface Props {
  row: Row
  /** The time range of the row's group. The row's time and its bar are relative to this range. */
  start: number
  end?: number
  device?: string | undefined
}

export function RowCells({ row, start, end, device }: Props): JSX.Element {
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, (end ?? start) - start)}%`
  return (
    <>
      <span class="seq">{row.seq}</span>
      <span class="time" title={clockTime(row.at)}>
        {offsetText(row.at - start)}
      </span>
      <span class="kind">{clip(row.kind, 16)}</span>
      <span class="text">{row.text}</span>
      {device && <span class="device">{clip(device, 60)}</span>}
      {end !== undefined && (
        <>
          <span class="place">{row.place}</span>
          <span class="track">
            <span
              class={row.ms === undefined ? 'tick' : 'bar'}
              style={{ left: share(row.at - start), width: share(row.ms ?? 0) }}
            />
          </span>
        </>
      )}
    </>
  )
}

export function GroupHeading({
  group: { key, size, start, sharedWith },
  attempt,
}: {
  group: Group
  attempt: Attempt | undefined
}): JSX.Element {
  if (!attempt) {
    return (
      <div class="heading outside">
        <h2>{key === 'start' ? 'Before the first attempt' : sentence(key)}</h2>
        <span class="facts">
          {count(size, 'event')} · {clockTime(start).slice(0, 8)}
        </span>
      </div>
    )
  }
  const { id, phase, wider, title, state, answer, evidence, trigger } = attempt
  const result = answer?.result ?? state
  const flaws = [
    evidence?.complete === false &&
      `Incomplete: ${evidence.reasons.map((reason) => REASONS[reason]).join(', ')}.`,
    evidence?.missing.length && `Never fired: ${evidence.missing.join(', ')}.`,
    evidence?.unexpected.length && `Fired, but should not have: ${evidence.unexpected.join(', ')}.`,
  ].filter(Boolean)
  const facts = [
    wider ? 'wider check' : phase,
    answer && `via ${answer.via}`,
    count(evidence?.events ?? size, 'event'),
    evidence?.complete && 'evidence complete',
  ]
  return (
    <div class="heading">
      <h2>
        <span class="id">{plain(id)}</span> {plain(title)}
      </h2>
      <Pill word={result} label={trigger.type === 'checkpoint' ? resultLabel(result) : sentence(result)} />
      <span class="facts">{facts.filter(Boolean).join(' · ')}</span>
      {answer?.note && <p>“{plain(answer.note)}”</p>}
      {sharedWith.size > 0 && (
        <p>
          {plain(
            `Events that it shares are listed under ${[...sharedWith].join(', ')}. Filter by ${id} to see them all.`,
          )}
        </p>
      )}
      {flaws.length > 0 && <p class="flaw">{plain(flaws.join(' '))}</p>}
    </div>
  )
}
