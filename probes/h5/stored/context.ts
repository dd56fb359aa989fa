import type { Kernel } from '../../core/kernel.ts'
import { type StoredChange, textOfValue } from '../../core/stored-wire.ts'
import { utf8Length } from '../../core/text.ts'
import type { Json } from '../../core/wire.ts'
import type { WhenMasked } from './ahead.ts'
import type { RawAreas } from './areas.ts'
import type { StoredMasker } from './masking.ts'

/** What the parts of the stored-data recorder share. */
export interface StoredContext {
  kernel: Kernel
  mask: StoredMasker
  whenMasked: WhenMasked
  readAreas(): RawAreas
}

const PREVIEW_CHARACTERS = 400
const MAX_KEY_CHARACTERS = 300

export function maskedKey({ kernel }: StoredContext, key: string): string {
  return kernel.masker.text(key).slice(0, MAX_KEY_CHARACTERS)
}

/** An item or a change, as it may leave the phone. */
export function maskedItem<Item extends StoredChange>(context: StoredContext, item: Item): Item {
  const { key, value, record } = item
  return {
    ...item,
    key: maskedKey(context, key),
    // Counted only now, since it takes a pass over the text.
    bytes: typeof value === 'string' ? utf8Length(value) : item.bytes,
    value: value === undefined ? value : context.mask.value(key, value),
    record: record && { ...record, key: context.mask.value('', record.key) },
  }
}

/** The start of a value that has been masked, for a line. */
export function previewOf(value: Json | undefined): Json | undefined {
  if (value === undefined) return undefined
  const text = textOfValue(value)
  return text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : value
}

/** Both a line and its body need the masked value, and masking a large one takes long. */
export function once<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined
  return () => {
    made ||= { value: make() }
    return made.value
  }
}
