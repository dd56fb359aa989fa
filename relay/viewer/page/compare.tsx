import type { JSX } from 'preact'
import type { StepDifference } from '../../model/diff.ts'
import type { Overview, Run, SideBySide } from '../../operations/viewer.ts'
import { clip, plain } from '../../plain.ts'
import type { Summary } from '../../store/summary.ts'
import { callsDifferenceText } from '../../text/calls.ts'
import { addressOf, isCutOff, recordingPath, useFetched } from './api.ts'
import { changeCells } from './change-cells.ts'
import { RowCells } from './event-row.tsx'
import { attemptPair, runPair } from './pairs.ts'
import { Empty, Pill, Problem, Prose } from './parts.tsx'
import { Screens } from './screens.tsx'
import type { Footage } from './use-film.ts'
import { type Go, NO_FILTERS, type ViewState } from './view-state.ts'
import { count, dateText, resultLabel, sentence, toneOf } from './words.ts'

const REFRESH_MS = 2000
const MAX_CHANGES = 200

interface Props {
  overview: Overview
  footage: Footage
  sessions: Summary[]
  viewState: ViewState
  go: Go
}

function VerdictCard({
  overview: { verdict, hypotheses, rootCause, notes },
}: {
  overview: Overview
}): JSX.Element {
  return (
    <div class={`card verdict ${toneOf(verdict.verdict)}`}>
      <div>
        <p class="kicker">Verdict</p>
        <h2>{sentence(verdict.verdict)}</h2>
        <ul>
          {verdict.reasons.map((reason) => (
            <li key={reason}>
              <Prose text={reason} />
            </li>
          ))}
          {verdict.next.map((step) => (
            <li key={step}>
              Next: <Prose text={step} />
            </li>
          ))}
        </ul>
      </div>
      {(rootCause || hypotheses.length > 0 || notes.length > 0) && (
        <div>
          <p class="kicker">The agent’s notes</p>
          {rootCause && (
            <p>
              <strong>Root cause.</strong> {plain(rootCause)}
            </p>
          )}
          {hypotheses.map(({ id, text, state, because }) => (
            <p key={id}>
              <strong>{plain(id)}</strong> {plain(text)} <Pill word={state} />{' '}
              {because && <span class="facts">{plain(because)}</span>}
            </p>
          ))}
          {notes.map(({ kind, text }, index) => (
            <p key={index}>
              <strong>{plain(sentence(kind.replaceAll('-', ' ')))}.</strong> {plain(text)}
            </p>
          ))}
        </div>
      )}
    </div>
  )
}

function Changes({ changes }: { changes: StepDifference[] }): JSX.Element {
  if (changes.length === 0) return <p>No difference in counts, values, statuses or errors.</p>
  return (
    <table>
      {changes.length > MAX_CHANGES && (
        <caption class="facts">
          The first {MAX_CHANGES} of {count(changes.length, 'change')}. <code>tapline diff --json</code> has
          all.
        </caption>
      )}
      <thead>
        <tr>
          <th>What changed</th>
          <th>Before</th>
          <th>After</th>
        </tr>
      </thead>
      <tbody>
        {changes.slice(0, MAX_CHANGES).map((change) => (
          <tr key={change.kind + change.what} data-kind={change.kind}>
            <td>
              <span class="kind">{plain(change.kind)}</span> {clip(change.what, 1000)}
            </td>
            {changeCells(change).map(({ times, detail }, side) => (
              <td key={side}>
                {times && <strong>{times} </strong>}
                {detail}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

interface ColumnProps {
  label: 'Before' | 'After'
  options: { id: string; label: string }[]
  chosen: string | undefined
  side: SideBySide['a'] | undefined
  column: SideBySide['columns'][number] | undefined
  onChoose(id: string): void
  onOpen(seq: number): void
}

/** The column's menu is shown even when nothing could be compared, so that the reader can choose something else. */
function Column({ label, options, chosen, side, column, onChoose, onOpen }: ColumnProps): JSX.Element {
  return (
    <div class="card column">
      <div class="top">
        <select
          aria-label={label}
          value={chosen ?? ''}
          onChange={(event) => onChoose(event.currentTarget.value)}
        >
          {!chosen && <option value="">Choose one to compare…</option>}
          {options.map((option) => (
            <option key={option.id} value={option.id}>
              {option.label}
            </option>
          ))}
        </select>
        {side && (
          <>
            <Pill word={side.result} label={resultLabel(side.result)} />
            <span class="facts">
              {count(side.events, 'event')}
              {side.complete ? '' : ', incomplete'}
            </span>
          </>
        )}
      </div>
      {column?.rows.map((row) => (
        <div key={row.seq}>
          {row.seq === column.parting && <p class="parting">They diverge here</p>}
          <button
            type="button"
            class={`row ${row.tone ?? ''}`}
            data-kind={row.kind}
            title={row.text}
            onClick={() => onOpen(row.seq)}
          >
            <RowCells row={row} start={column.rows[0]?.at ?? 0} />
          </button>
        </div>
      ))}
      {!!column?.leftOut && <p class="facts">{count(column.leftOut, 'more event')} in the timeline.</p>}
    </div>
  )
}

export function Compare({ overview, footage, sessions, viewState, go }: Props): JSX.Element {
  const { id, attempts } = overview
  const isSession = overview.type === 'debug'
  const { value: runs } = useFetched<Run[]>(isSession ? undefined : addressOf('/api/runs'), REFRESH_MS)
  const isListed = isSession || !!runs
  const options = isSession
    ? attempts.map(({ id, phase, title }) => ({ id, label: clip(`${id} · ${phase} · ${title}`, 80) }))
    : (runs ?? []).map(({ id, name, createdAt }) => ({
        id,
        label: `${clip(name, 50)} · ${dateText(createdAt)} · ${id.slice(-8)}`,
      }))
  const ifThere = (named: string | undefined): string | undefined =>
    options.find(({ id }) => id === named)?.id
  const chosen = { a: ifThere(viewState.a), b: ifThere(viewState.b) }
  const gone = [viewState.a, viewState.b].find((named) => isListed && named && !ifThere(named))
  const pair = isSession ? attemptPair(overview, chosen) : runPair(runs ?? [], id, chosen)
  const { a, b } = pair

  // Keep polling if either side is still being recorded.
  const recording = isSession
    ? attempts.filter(({ state }) => state === 'pending')
    : [overview, ...sessions].filter(({ status }) => status === 'live')
  const isOpen = recording.some(({ id }) => id === a || id === b)
  const address = a && b ? addressOf(recordingPath(id, '/compare'), { a, b }) : undefined
  const { value, failure } = useFetched<SideBySide>(address, isOpen ? REFRESH_MS : undefined)

  return (
    <section class="compare" aria-label="Before and after">
      {isSession && <VerdictCard overview={overview} />}
      {gone && <p class="notice warn">There is no {clip(gone, 140)} to compare. It may have been deleted.</p>}
      <Problem failure={isCutOff(failure) ? undefined : failure} />
      {a && b && <Screens overview={overview} footage={footage} a={a} b={b} comparison={value} />}
      {value && (
        <div class="card">
          <Changes changes={value.changes} />
        </div>
      )}
      {value?.calls && (
        <div class="card">
          <pre>{callsDifferenceText(value.calls, [value.a.attempt, value.b.attempt])}</pre>
        </div>
      )}
      {(address || options.length > 1) && (
        <div class="columns">
          {(['a', 'b'] as const).map((key, index) => (
            <Column
              key={key}
              label={key === 'a' ? 'Before' : 'After'}
              options={options}
              chosen={pair[key]}
              side={value?.[key]}
              column={value?.columns[index]}
              onChoose={(choice) => go({ ...pair, [key]: choice })}
              onOpen={(seq) =>
                go({ ...(isSession ? NO_FILTERS : { recording: pair[key] }), view: '', event: String(seq) })
              }
            />
          ))}
        </div>
      )}
      {(!isListed || (address && !value && !failure)) && <Empty title="Loading…" />}
      {isListed && !address && options.length < 2 && (
        <Empty title="Nothing to compare yet">
          <p>
            <Prose
              text={
                isSession
                  ? 'It takes two attempts. After the fix, run `tapline checkpoint --again a1 --phase post-fix`.'
                  : 'It takes two runs. Run the agent again.'
              }
            />
          </p>
        </Empty>
      )}
    </section>
  )
}
