import { defaultRangeExtractor, type Range } from '@tanstack/virtual-core'
import type { JSX } from 'preact'
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Overview } from '../../operations/viewer.ts'
import type { Row } from '../../text/row.ts'
import { Detail } from './detail.tsx'
import { GroupHeading, RowCells } from './event-row.tsx'
import type { Item, Listing } from './listing.ts'
import { useVirtual } from './use-virtual.ts'

const ROW_PX = 28
const HEADING_PX = 40
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: 20,
  PageUp: -20,
  End: Infinity,
  Home: -Infinity,
}

interface Props {
  overview: Overview
  listing: Listing
  /** The open row. */
  selected: number
  select(seq: number | undefined): void
  /** A row to scroll into view once it has loaded. */
  wanted: { seq: number } | undefined
  onArrived(): void
  jumpTo(seq: number): void
  /** The row that the film has reached. */
  reached: number | undefined
  /** The reader has moved to a row, or opened it. */
  onChosen(row: Row): void
}

export function EventList({
  overview,
  listing: { items, rowAt },
  selected,
  select,
  wanted,
  onArrived,
  jumpTo,
  reached,
  onChosen,
}: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null)
  const isLive = overview.status === 'live'
  const [isFollowing, setFollowing] = useState(isLive && !wanted)
  const [cursorSeq, setCursor] = useState<number>()
  const cursor = rowAt(cursorSeq)?.seq
  const scroll = useRef({ top: 0, mustFocus: false })
  const indexOf = (seq: number | undefined): number =>
    seq ? items.findLastIndex(({ row }) => row?.seq === seq) : -1
  const cursorIndex = useMemo(() => indexOf(cursor), [items, cursor])
  const selectedIndex = useMemo(() => indexOf(selected), [items, selected])

  const virtual = useVirtual({
    count: items.length,
    overscan: 12,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (items[index]?.row ? ROW_PX : HEADING_PX),
    getItemKey: useCallback((index: number) => items[index]?.key ?? index, [items]),
    // Keep the focused row and the open row rendered, however far away they are scrolled. Otherwise the open
    // row would come back empty, and push the rows below it out of view once it had loaded again.
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([...defaultRangeExtractor(range), cursorIndex, selectedIndex])]
          .filter((index) => index >= 0)
          .sort((a, b) => a - b),
      [cursorIndex, selectedIndex],
    ),
  })

  function choose(row: Row | undefined): void {
    setFollowing(false)
    setCursor(row?.seq)
    if (row) onChosen(row)
  }

  /** An open row may be taller than the list, in which case its top is shown. */
  function scrollTo(index: number, align: 'auto' | 'center'): void {
    const { clientHeight } = scroller.current as HTMLElement
    const isTall = (virtual.measurementsCache[index]?.size ?? 0) > clientHeight
    virtual.scrollToIndex(index, { align: isTall ? 'start' : align })
  }

  /** In a small window the page scrolls as well as the list. */
  function bringIntoView(index: number): void {
    scrollTo(index, 'auto')
    scroller.current?.scrollIntoView({ block: 'nearest' })
  }

  useLayoutEffect(() => {
    const index = indexOf(reached)
    if (index < 0) return
    setFollowing(false)
    bringIntoView(index)
  }, [reached])

  useEffect(() => {
    // Only the width counts, since a phone's address bar changes the height as the reader scrolls.
    let width = innerWidth
    function onResize(): void {
      const hasFocus = scroller.current?.contains(document.activeElement)
      if (innerWidth !== width && hasFocus && cursorIndex >= 0)
        requestAnimationFrame(() => scroller.current && bringIntoView(cursorIndex))
      width = innerWidth
    }
    addEventListener('resize', onResize)
    return () => removeEventListener('resize', onResize)
  }, [cursorIndex])

  function moveTo(index: number, align: 'auto' | 'center'): void {
    choose(items[index]?.row)
    scroll.current.mustFocus = true
    scrollTo(index, align)
  }

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement
    const index = indexOf(rowAt(wanted?.seq)?.seq)
    // The list has no size before its first measurement.
    if (index >= 0 && virtual.getVirtualItems().length > 0) {
      moveTo(index, 'center')
      onArrived()
    } else if (isFollowing && !noticeScrollUp()) {
      element.scrollTop = element.scrollHeight
      scroll.current.top = element.scrollTop
    }
    const focused =
      scroll.current.mustFocus && index < 0 && element.querySelector<HTMLElement>(`[data-seq="${cursor}"]`)
    if (focused) {
      scroll.current.mustFocus = false
      focused.focus({ preventScroll: true })
      element.scrollIntoView({ block: 'nearest' })
    }
  })

  const isAtEnd = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean =>
    scrollHeight - scrollTop - clientHeight < 4

  /**
   * Also called before each render scrolls to the end.
   * That could otherwise undo the reader's scroll before its event fires.
   */
  function noticeScrollUp(): boolean {
    const element = scroller.current as HTMLElement
    const isUp = element.scrollTop < scroll.current.top && !isAtEnd(element)
    if (isUp) setFollowing(false)
    return isUp
  }

  function onScroll(): void {
    const element = scroller.current as HTMLElement
    if (!noticeScrollUp() && isLive && !selected && isAtEnd(element)) setFollowing(true)
    scroll.current.top = element.scrollTop
  }

  function onKeyDown(event: KeyboardEvent, from: number): void {
    const step = STEPS[event.key]
    if (event.key === 'Escape') select(undefined)
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    const target = Math.max(0, Math.min(items.length - 1, from + step))
    const onward =
      step > 0
        ? items.findIndex(({ row }, index) => row && index >= target)
        : items.findLastIndex(({ row }, index) => row && index <= target)
    const outermost = step > 0 ? items.findLastIndex(({ row }) => row) : items.findIndex(({ row }) => row)
    moveTo(onward < 0 ? outermost : onward, 'auto')
  }

  function toggle(row: Row): void {
    choose(row)
    select(row.seq === selected ? undefined : row.seq)
  }

  const { devices, attempts } = overview
  const senderOf = (id: string | undefined): string | undefined =>
    devices.length > 1 ? devices.find((device) => device.id === id)?.shortName : undefined

  const drawn = virtual.getVirtualItems()
  const firstInView = drawn.find(
    ({ index }) => items[index]?.row && index >= (virtual.range?.startIndex ?? 0),
  )
  const tabStop = cursorIndex >= 0 ? cursorIndex : firstInView?.index
  return (
    <div class="list">
      <div class="scroller" ref={scroller} onScroll={onScroll}>
        <ul aria-label="Events" style={{ height: `${virtual.getTotalSize()}px` }}>
          {drawn.map(({ index, key, start }) => {
            const { row, group } = items[index] as Item
            return (
              <li
                key={key}
                data-index={index}
                ref={virtual.measureElement}
                style={{ top: `${start}px` }}
                aria-posinset={index + 1}
                aria-setsize={items.length}
              >
                {row ? (
                  <button
                    type="button"
                    class={`row ${row.tone ?? ''}`}
                    data-kind={row.kind}
                    data-seq={row.seq}
                    data-reached={row.seq === reached || undefined}
                    aria-expanded={row.seq === selected}
                    tabIndex={index === tabStop ? 0 : -1}
                    onFocus={() => setCursor(row.seq)}
                    onClick={() => toggle(row)}
                    onKeyDown={(event) => onKeyDown(event, index)}
                  >
                    <RowCells row={row} start={group.start} end={group.end} device={senderOf(row.device)} />
                  </button>
                ) : (
                  <GroupHeading group={group} attempt={attempts.find(({ id }) => id === group.attempt)} />
                )}
                {row?.seq === selected && <Detail overview={overview} seq={selected} jumpTo={jumpTo} />}
              </li>
            )
          })}
        </ul>
      </div>
      {isLive && !isFollowing && virtual.getTotalSize() > (scroller.current?.clientHeight ?? Infinity) && (
        <button type="button" class="follow" onClick={() => setFollowing(true)}>
          ↓ Follow new events
        </button>
      )}
    </div>
  )
}
