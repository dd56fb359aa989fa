import { emptyState } from '../model/state.ts'
import type { Capacity } from './capacity.ts'
import { createJournal, type Journal } from './journal.ts'

/** A journal that keeps its state in memory and stores no lines. Only subscribers see the lines. */
export function createMemoryJournal(state = emptyState(), capacity?: Capacity): Journal {
  return createJournal({ state, size: () => 0, refresh() {}, write() {}, close() {} }, [], capacity)
}
