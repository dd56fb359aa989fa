import type { IncomingHttpHeaders } from 'node:http'
import type { Program } from 'acorn'
import { type Insertion, WORKER_COOKIE, WORKER_PROBE_PATH } from '../../probes/core/worker-wire.ts'
import type { ScriptEditor } from './scripts.ts'

/**
 * A reason for a refusal. `doctor` looks for it, since that service worker may be intercepting the pairing
 * link.
 */
export const UNPAIRED_WORKER = 'a service worker’s script was asked for without the pairing cookie'

const START = '__taplineWorker'
const MARK = new RegExp(`(?:^|; *)${WORKER_COOKIE}=`)
const LINE_END = /\r\n|[\n\r\u2028\u2029]/
const HASHBANG = /^#!.*\r?\n/

/** Injects `probe`, the code of the probe for workers, into a worker's entry script. */
export function createWorkerEditor(probe: string): ScriptEditor {
  return ({ headers }, path) =>
    isWorkerRequest(headers) ? (code) => withWorkerProbe(code, path, probe) : undefined
}

/** Whether a request is for a service worker's own script, or for a module that the worker imports. */
export function isForServiceWorker(headers: IncomingHttpHeaders): boolean {
  return 'service-worker' in headers || headers['sec-fetch-dest'] === 'serviceworker'
}

/** Whether a request is for a worker's entry script, and not for a script that the worker imports. */
export function isWorkerRequest(headers: IncomingHttpHeaders): boolean {
  if (headers['service-worker'] === 'script') return true
  const { 'sec-fetch-dest': destination, 'sec-fetch-mode': mode, cookie = '' } = headers
  if (destination === 'worker' || destination === 'sharedworker') return mode !== 'cors' || MARK.test(cookie)
  // Plain HTTP and Safari before 16.4 send no Sec-Fetch-Dest, and it becomes `empty` when a service worker
  // forwards the request.
  const isUnnamed = !destination || (destination === 'empty' && mode === 'same-origin')
  return isUnnamed && MARK.test(cookie)
}

/**
 * Inserts one short call before the app's first statement, without changing line numbers. The probe itself is
 * appended as a hoisted function, so no CSP, cache or outage can stop it from loading. Imports run before any
 * statement, so a module that has imports gets the probe as its first import instead. A script that does not
 * parse is returned unchanged, so that it fails as it normally would.
 */
export async function withWorkerProbe(code: string, path: string, probe: string): Promise<string> {
  const program = await parseScript(code)
  if (!program) return code
  const hasImports = program.body.some((node) => 'source' in node && node.source)
  const directives = program.body.filter((node) => 'directive' in node)
  const at = directives.at(-1)?.end ?? HASHBANG.exec(code)?.[0].length ?? 0
  const call = hasImports
    ? `;import ${START} from"${WORKER_PROBE_PATH}";${START}(${START}At());`
    : `;${START}(${START}At());`
  const before = code.slice(0, at).split(LINE_END)
  const column = (before.at(-1)?.length ?? 0) + 1
  const insertion: Insertion = [path, before.length, column, call.length, code.split(LINE_END).length]
  const place = `function ${START}At(){return ${JSON.stringify([insertion])}}`
  return `${code.slice(0, at)}${call}${code.slice(at)}\n;${place}${hasImports ? '' : starter(probe)}\n`
}

/**
 * Returns the module that `WORKER_PROBE_PATH` serves. The probe starts on import, and the entry script later
 * tells it where code was inserted.
 */
export function workerProbeModule(probe: string): string {
  return `export default ${starter(probe)}\n${START}([])\n`
}

function starter(probe: string): string {
  // The app's script may declare its own `window` or `self`.
  const global = 'typeof globalThis=="object"?globalThis:self'
  return `function ${START}(taplineInsertions){try{(function(window){${probe.trimEnd()}\n})(${global})}catch(_){}}`
}

async function parseScript(code: string): Promise<Program | undefined> {
  const { parse } = await import('acorn')
  for (const sourceType of ['script', 'module'] as const) {
    try {
      return parse(code, { ecmaVersion: 'latest', sourceType })
    } catch {
      // A request does not say whether the worker is a module or a classic script.
    }
  }
  return undefined
}
