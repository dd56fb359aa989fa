import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { fieldsOf } from '../../model/base/json.ts'
import { cutAt, type Film, HOLES, screenAt } from '../../model/film/film.ts'
import { addressOf } from './api.ts'
import type { ToStage } from './stage/messages.ts'

interface Props {
  film: Film
  at: number
  isPlaying: boolean
}

const MARK_MS = { playing: 600, still: 2000 }

/** The stage shows an untrusted page, so its replies are read only as booleans. */
function troubleIn(reply: unknown): 'damaged' | 'unstyled' | undefined {
  const { isDamaged, missing } = fieldsOf(reply)
  if (isDamaged) return 'damaged'
  return fieldsOf(missing).sheets ? 'unstyled' : undefined
}

/** A moment of a film, in a phone's frame. */
export function Phone({ film, at, isPlaying }: Props): JSX.Element {
  const frame = useRef<HTMLIFrameElement>(null)
  const [port, setPort] = useState<MessagePort>()
  const [trouble, setTrouble] = useState<ReturnType<typeof troubleIn>>()
  // If the stage is slower than the clock, send it only the latest moment instead of queuing every moment.
  const turn = useRef<{ isBusy: boolean; next?: ToStage | undefined }>({ isBusy: false })

  function sendNext(to: MessagePort): void {
    const { next } = turn.current
    turn.current = { isBusy: !!next }
    if (next) to.postMessage(next)
  }

  useLayoutEffect(() => {
    function onMessage({ source, ports: [offered] }: MessageEvent): void {
      if (!offered || source !== frame.current?.contentWindow?.[0]) return
      offered.onmessage = ({ data }) => {
        setTrouble(troubleIn(data))
        sendNext(offered)
      }
      turn.current = { isBusy: false }
      setPort(offered)
    }
    addEventListener('message', onMessage)
    return () => removeEventListener('message', onMessage)
  }, [])
  useEffect(() => port?.postMessage({ film } satisfies ToStage), [port, film])
  useEffect(() => {
    turn.current.next = { at, isPlaying, markMs: isPlaying ? MARK_MS.playing : MARK_MS.still }
    if (port && !turn.current.isBusy) sendNext(port)
  }, [port, film, at, isPlaying])

  const { width, height } = screenAt(film, at)
  const hole = trouble === 'damaged' ? trouble : cutAt(film, at).hole
  return (
    <div class="phone-room" style={{ '--shape': width / height }}>
      <div class="phone">
        <div class="glass">
          <iframe ref={frame} title={`The screen in ${film.attempt}`} src={addressOf('/api/stage')} inert />
          {hole && (
            <p class="hole" role="status">
              <strong>No picture</strong> {HOLES[hole]}
            </p>
          )}
          {!hole && trouble === 'unstyled' && (
            <p class="unstyled">A style sheet was not kept, so the page may have looked different.</p>
          )}
        </div>
      </div>
    </div>
  )
}
