import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { listen } from './listen.ts'
import type { Scope } from './scope.ts'

const ELEMENT_NODE = 1

/**
 * A worker's unhandled error is raised again in its page, with less detail. This holds the latest such
 * message, so that it is not recorded twice.
 */
export const passedOn: { message?: string } = {}

/** Uncaught errors, unhandled rejections and violations of the content security policy. */
export function errorsModule(scope: Scope): RecordingModule {
  return { records: ['error'], start: (kernel) => observeErrors(kernel, scope.global) }
}

function observeErrors(kernel: RecordingKernel, global: EventTarget): void {
  listen<ErrorEvent>(kernel, global, 'error', ({ target, error, message, filename, lineno, colno }) => {
    // The page's probe records an element that failed to load separately.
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

/** Makes a stack frame for a syntax error or a thrown string, which has a location but no stack. */
export function frameAt(file: string, line: number, column: number): string | undefined {
  return file && line ? `    at ${file}:${line}:${column || 1}` : undefined
}
