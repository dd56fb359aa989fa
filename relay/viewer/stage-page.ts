/** The pages in which a film is played. docs/viewer.md describes how they isolate the film. */
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { builtPath } from '../assets.ts'

const NO_NETWORK =
  "default-src 'none'; style-src 'unsafe-inline' blob: data:; img-src blob: data:; font-src blob: data:; base-uri 'none'; form-action 'none'"

/** The stage runs one script, its own, and may load nothing from any server. */
export function stagePage(): { html: string; policy: string } {
  const script = readFileSync(builtPath('assets/stage.js'), 'utf8')
  const policy = `${NO_NETWORK}; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`
  const html = `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}"><meta http-equiv="x-dns-prefetch-control" content="off"><title>Recorded screen</title><body><script>${script}</script>`
  return { html, policy }
}

/**
 * The page that the viewer puts in a frame. The stage inside it is a `data:` page, whose origin is opaque. A plain
 * sandbox would be opaque too, but the stage could not then reach into rrweb's own frame. A `data:` page inherits its
 * parent's content security policy, so this scriptless page gives it a different parent from the viewer.
 */
export function stageHolder(): { html: string; policy: string } {
  const stage = stagePage()
  const source = `data:text/html;base64,${Buffer.from(stage.html).toString('base64')}`
  return {
    html: `<!doctype html><title>Recorded screen</title><iframe title="Recorded screen" sandbox="allow-scripts allow-same-origin" referrerpolicy="no-referrer" style="position:fixed;inset:0;width:100%;height:100%;border:0" src="${source}"></iframe>`,
    policy: `${stage.policy}; frame-src data:; frame-ancestors 'self'`,
  }
}
