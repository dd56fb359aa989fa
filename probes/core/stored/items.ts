import type { Kernel } from '../kernel.ts'
import { type StoredChange, textOfValue } from '../stored-wire.ts'
import { utf8Length } from '../text.ts'
import type { Json } from '../wire.ts'
import type { WhenMasked } from './ahead.ts'
import type { StoredMasker } from './masking.ts'

/** What it takes to mask stored items. */
export interface ItemContext {
  kernel: Kernel
  mask: StoredMasker
  whenMasked: WhenMasked
}

const PREVIEW_CHARACTERS = 400
const MAX_KEY_CHARACTERS = 300

export function maskedKey({ kernel }: ItemContext, key: string): string {
  return kernel.masker.text(key).slice(0, MAX_KEY_CHARACTERS)
}

/** Returns a masked copy of an item or a change, which is safe to send. */
export function maskedItem<Item extends StoredChange>(context: ItemContext, item: Item): Item {
  const { key, value, record } = item
  return {
    ...item,
    key: maskedKey(context, key),
    // The exact size is computed only here, because it takes a pass over the text.
    bytes: typeof value === 'string' ? utf8Length(value) : item.bytes,
    value: value === undefined ? value : context.mask.value(key, value),
    record: record && { ...record, key: context.mask.value('', record.key) },
  }
}

/** Returns the start of a masked value, short enough for a line. */
export function previewOf(value: Json | undefined): Json | undefined {
  if (value === undefined) return undefined
  const text = textOfValue(value)
  return text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : value
}

/** Memoises `make`. A line and its body both need the masked value, and masking a large value is slow. */
export function once<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined
  return () => {
    made ||= { value: make() }
    return made.value
  }
}
