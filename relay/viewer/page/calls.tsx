import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { invocationText, outcomeText, UNDEFINED } from '../../model/base/call-values.ts'
import { fieldsOf } from '../../model/base/json.ts'
import type { CallsAfter } from '../../operations/calls.ts'
import { plain } from '../../plain.ts'
import { locText, remarksOf } from '../../text/calls.ts'
import { Code } from './code.tsx'
import { Section } from './parts.tsx'
import { Value } from './value.tsx'
import { count } from './words.ts'

type Row = CallsAfter['calls'][number]

const MAX_INDENT = 12
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  End: Infinity,
  Home: -Infinity,
}

/** A tree of calls. The tree is a single `Tab` stop, and each call expands to show its values and code. */
export function Calls({ calls, omitted, attempt }: CallsAfter): JSX.Element {
  const [cursor, setCursor] = useState(0)
  const [opened, setOpened] = useState<number>()

  function onKeyDown(event: KeyboardEvent, from: number): void {
    const step = STEPS[event.key]
    const button = event.currentTarget as HTMLElement
    if (event.key === 'Escape') {
      if (opened === undefined) button.closest('[data-index]')?.querySelector<HTMLElement>('.row')?.focus()
      setOpened(undefined)
    }
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    const target = Math.max(0, Math.min(calls.length - 1, from + step))
    button.closest('ul')?.querySelectorAll<HTMLElement>('.call')[target]?.focus()
  }

  return (
    <div class="section wide">
      <h3>Calls</h3>
      <ul class="calls" aria-label="Calls">
        {calls.map((row, index) => (
          <li key={index}>
            <button
              type="button"
              class={row.standsOut ? 'call stands-out' : 'call'}
              style={{ paddingLeft: `${12 + 16 * Math.min(row.depth, MAX_INDENT)}px` }}
              aria-expanded={index === opened}
              tabIndex={index === cursor ? 0 : -1}
              onFocus={() => setCursor(index)}
              onClick={() => setOpened(index === opened ? undefined : index)}
              onKeyDown={(event) => onKeyDown(event, index)}
            >
              <span class="invocation">
                {invocationText(row)} <span class="outcome">{outcomeText(row)}</span>{' '}
                <span class="remarks">{remarksOf(row)}</span>
              </span>
              <span class="where">{locText(row.loc)}</span>
            </button>
            {index === opened && <OpenedCall row={row} />}
          </li>
        ))}
      </ul>
      {omitted > 0 && (
        <p class="key">
          {count(omitted, 'more call')}. <code>tapline calls {plain(attempt ?? '<attempt>')}</code> can filter
          them.
        </p>
      )}
    </div>
  )
}

function OpenedCall({
  row: { args, returned, threw, caught, code, loc, waiting },
}: {
  row: Row
}): JSX.Element {
  const values = Object.entries({
    Arguments: Object.keys(fieldsOf(args)).length > 0 ? args : undefined,
    Returned: returned === UNDEFINED ? undefined : returned,
    Threw: threw ?? undefined,
    Caught: caught?.length === 1 ? caught[0] : caught,
  })
  return (
    <div class="parts">
      {values.map(
        ([title, value]) =>
          value !== undefined && (
            <Section key={title} title={title}>
              <Value value={value} />
            </Section>
          ),
      )}
      {code ? (
        <Code code={code} file={loc.file} hit={waiting?.loc?.line} />
      ) : (
        <p class="key section wide">Its code was not kept.</p>
      )}
    </div>
  )
}
