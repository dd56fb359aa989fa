import { parse } from './router.ts'

const LOADS_SOMETHING = /\b(?:src|href|import|fetch|url)\b/i

/**
 * Warns about a sandboxed frame.
 * It has an opaque origin, so the relay cannot tell its requests from another site's, and refuses them.
 */
export function explainFrame(frame: HTMLIFrameElement): void {
  const sandbox = frame.getAttribute('sandbox')
  if (sandbox === null || /allow-same-origin/i.test(sandbox)) return
  const isOwn = frame.src && parse(frame.src)?.origin === location.origin
  if (!(frame.srcdoc ? LOADS_SOMETHING.test(frame.srcdoc) : isOwn)) return
  console.warn(
    `Tapline refused any script or other file that the sandboxed frame ${frame.srcdoc ? 'srcdoc' : frame.src} ` +
      'asked the app for. Add allow-same-origin to its sandbox while you debug.',
  )
}
