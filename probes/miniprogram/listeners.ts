import type { Guard } from '../core/patch.ts'

/** A minimal event emitter, by which one module notifies another. */
export function createListeners(guard: Guard): { add(listener: () => void): void; tell(): void } {
  const listeners: (() => void)[] = []
  return {
    add: (listener) => void listeners.push(guard(listener)),
    tell() {
      for (const listener of listeners) listener()
    },
  }
}
