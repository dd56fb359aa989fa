import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { listen } from './listen.ts'
import type { Scope } from './scope.ts'

const ELEMENT_NODE = 1

/** A worker's error that nobody handles is raised again in its page, with less detail. This is the latest. */
export const passedOn: { message?: string } = {}

/** Uncaught errors, unhandled rejections and violations of the content security policy. */
export function errorsModule(scope: Scope): RecordingModule {
  return { records: ['error'], start: (kernel) => observeErrors(kernel, scope.global) }
}

function observeErrors(kernel: RecordingKernel, global: EventTarget): void {
  listen<ErrorEvent>(kernel, global, 'error', ({ target, error, message, filename, lineno, colno }) => {
    // An element that could not load is the page's to record.
    if ((target as { nodeType?: number } | null)?.nodeType === ELEMENT_NODE) return
    if (!error && message && message === passedOn.message) return
    const isMuted = !error && /^Script error\.?$/.test(message)
    if (isMuted) kernel.record('error', 'uncaught', { message, muted: true })
    else kernel.recordError('uncaught', error || message, frameAt(filename, lineno, colno))
  })

  listen<PromiseRejectionEvent>(kernel, global, 'unhandledrejection', (event) =>
    kernel.recordError('unhandledrejection', event.reason),
  )

  listen<SecurityPolicyViolationEvent>(kernel, global, 'securitypolicyviolation', (event) => {
    const { blockedURI, violatedDirective, disposition, sourceFile, lineNumber, columnNumber } = event
    if (blockedURI.includes('/__tapline/')) return
    const message = `${violatedDirective} ${disposition === 'report' ? 'would block' : 'blocked'} ${blockedURI}`
    kernel.record('error', 'csp', { message }, { stack: frameAt(sourceFile, lineNumber, columnNumber) })
  })
}

/** A syntax error, or a thrown string, has a place but no stack. */
export function frameAt(file: string, line: number, column: number): string | undefined {
  return file && line ? `    at ${file}:${line}:${column || 1}` : undefined
}
