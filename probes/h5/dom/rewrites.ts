/**
 * Survives `document.open()`, which keeps the window and the probe but erases
 * every listener on the window and in the document.
 */
import type { Kernel, ProbeModule } from '../../core/kernel.ts'
import { listen as listenOnce } from '../../web/listen.ts'

const CHECK_EVENT = 'tapline:listening'

const callbacks: (() => void)[] = []

export function afterRewrite(kernel: Kernel, callback: () => void): void {
  callbacks.push(kernel.guard(callback))
}

/** Each bundle has its own copy of `callbacks`. The bundle that detects a rewrite calls this function in the others. */
export function restoreListeners(): void {
  for (const callback of callbacks) callback()
}

/** Adds a listener for the life of the page, and adds it again after the page has rewritten itself. */
export function listen<E extends Event>(
  kernel: Kernel,
  target: EventTarget | null | undefined,
  types: string,
  listener: (event: E) => void,
): void {
  const add = (): void => listenOnce(kernel, target, types, listener)
  add()
  if (target === window || target === document) afterRewrite(kernel, add)
}

/** Starts a module again after each rewrite. Use it only if the module's `start` just adds listeners to the window. */
export function restartedAfterRewrite(module: ProbeModule): ProbeModule {
  return {
    ...module,
    start(kernel) {
      module.start?.(kernel)
      afterRewrite(kernel, () => module.start?.(kernel))
    },
  }
}

export const rewritesModule: ProbeModule = {
  start(kernel) {
    const { write } = Document.prototype
    const question = new Event(CHECK_EVENT)
    let isListening = true
    listen(kernel, document, CHECK_EVENT, () => {
      isListening = true
    })

    function check(): void {
      isListening = false
      document.dispatchEvent(question)
      if (isListening) return
      restoreListeners()
      kernel.record('lifecycle', 'rewritten')
    }

    kernel.patch(Document.prototype, 'open', () => check)
    for (const method of ['write', 'writeln']) {
      kernel.patch(Document.prototype, method, ({ receiver }) => {
        if (receiver !== document || document.contentType !== 'text/html') return
        // A late `write` implicitly calls `open`.
        // An empty write triggers that now, so our listeners are back before the written scripts run.
        write.call(document)
        check()
      })
    }
    // Also detect a rewrite that bypassed the patches.
    new MutationObserver(kernel.guard(check)).observe(document, { childList: true })
  },
}
