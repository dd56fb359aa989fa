/** The stage: it draws a moment of a film, as wide as its window. The viewer and `screen --image` both use it. */
import { cutAt, type Film, gestureAt, screenAt } from '../../../model/film/film.ts'
import { type FilmFiles, openFiles } from './files.ts'
import { marksMarkup } from './marks.ts'
import type { Drawn, Showing, ToStage } from './messages.ts'
import { createProjector, type Projector } from './projector.ts'

const STYLE = `html,body{margin:0;overflow:hidden;background:Canvas}
body>div{position:absolute;top:0;left:0;transform-origin:0 0}
iframe{border:0;background:Canvas}
svg{display:block}`

const JUMP_MS = 500

interface Playing extends Pick<ReturnType<FilmFiles['forPage']>, 'missing'> {
  shot: number
  at: number
  projector: Projector
}

document.head.appendChild(document.createElement('style')).textContent = STYLE
const page = document.body.appendChild(document.createElement('div'))
const marks = document.body.appendChild(document.createElement('div'))

let loaded: { film: Film; files: FilmFiles } | undefined
let playing: Playing | undefined
let showing: Showing | undefined

function clear(): void {
  playing?.projector.remove()
  playing = undefined
}

function load(film: Film): void {
  clear()
  loaded?.files.release()
  loaded = { film, files: openFiles(film) }
  document.documentElement.style.colorScheme = film.look.dark ? 'dark' : 'light'
}

function project(film: Film, filmFiles: FilmFiles, { at, isPlaying }: Showing): void {
  const { shot: index = -1 } = cutAt(film, at)
  const shot = film.shots[index]
  if (playing && (playing.shot !== index || playing.at > at)) clear()
  if (!shot) return
  const isNew = !playing
  if (!playing) {
    const files = filmFiles.forPage(shot.url)
    playing = { shot: index, at, missing: files.missing, projector: createProjector(shot, files, page) }
  }
  const isJump = isNew || at - playing.at > JUMP_MS
  playing.at = at
  playing.projector.advance(at, !isPlaying)
  if (isJump) playing.projector.settle().catch(() => {})
}

function show(wanted: Showing): Drawn {
  showing = wanted
  let isDamaged = false
  if (loaded) {
    const { film, files } = loaded
    const { at, markMs = Infinity } = wanted
    try {
      project(film, files, wanted)
    } catch {
      isDamaged = true
      clear()
    }
    const screen = screenAt(film, at)
    const gesture = playing && gestureAt(film, at)
    marks.innerHTML = marksMarkup({ screen, gesture, at, markMs, isDark: film.look.dark })
    for (const layer of [page, marks]) layer.style.scale = String(innerWidth / screen.width)
  }
  return { isDamaged, missing: playing?.missing() ?? { pictures: 0, sheets: 0 } }
}

/** Draws one moment for a screenshot. The film comes as JSON text, which is the fastest way into an automated browser. */
export async function draw(filmJson: string, at: number): Promise<Drawn> {
  load(JSON.parse(filmJson))
  const drawn = show({ at })
  await playing?.projector.settle()
  return drawn
}

addEventListener('resize', () => showing && show(showing))

if (window.top && window.top !== window) {
  const { port1, port2 } = new MessageChannel()
  port1.onmessage = ({ data }: MessageEvent<ToStage>) => {
    if ('film' in data) load(data.film)
    else port1.postMessage(show(data))
  }
  window.top.postMessage('stage', '*', [port2])
}
