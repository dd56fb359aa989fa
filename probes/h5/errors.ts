import type { Probe } from '../core/probe.ts'
import { selectorOf } from './elements.ts'
import { listen } from './listen.ts'

export function observeErrors(probe: Probe): void {
  listen<ErrorEvent>(probe, window, 'error', (event) => {
    const { target, error, message, filename, lineno, colno } = event
    if (target instanceof Element) {
      const { currentSrc, src, href } = target as HTMLImageElement & HTMLLinkElement
      const url = currentSrc || src || href
      if (String(url).includes('/__tapline/')) return
      const what = url || `an import of an inline ${target.localName}`
      probe.record('error', 'resource', {
        message: `Could not load ${what}`,
        url,
        selector: selectorOf(target),
      })
    } else if (!error && /^Script error\.?$/.test(message)) {
      probe.record('error', 'uncaught', { message, muted: true })
    } else probe.recordError('uncaught', error || message, frameAt(filename, lineno, colno))
  })

  listen<PromiseRejectionEvent>(probe, window, 'unhandledrejection', (event) =>
    probe.recordError('unhandledrejection', event.reason),
  )

  listen<SecurityPolicyViolationEvent>(probe, window, 'securitypolicyviolation', (event) => {
    const { blockedURI, violatedDirective, disposition, sourceFile, lineNumber, columnNumber } = event
    if (blockedURI.includes('/__tapline/')) return
    const message = `${violatedDirective} ${disposition === 'report' ? 'would block' : 'blocked'} ${blockedURI}`
    probe.record('error', 'csp', { message }, { stack: frameAt(sourceFile, lineNumber, columnNumber) })
  })
}

/** A syntax error, or a thrown string, has a place but no stack. */
function frameAt(file: string, line: number, column: number): string | undefined {
  return file && line ? `    at ${file}:${line}:${column || 1}` : undefined
}
