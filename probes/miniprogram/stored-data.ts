/** Records the app's stored data: a snapshot at launch, and each read and write. It also handles `tapline storage`. */
import type { Kernel, ProbeModule } from '../core/kernel.ts'
import type { Call, ResultObserver } from '../core/patch.ts'
import type { KeyValueStore } from '../core/platform.ts'
import { maskAhead } from '../core/stored/ahead.ts'
import { type ItemContext, maskedItem, maskedKey } from '../core/stored/items.ts'
import { type Access, createAccessLog } from '../core/stored/log.ts'
import { createStoredMasker } from '../core/stored/masking.ts'
import { type Post, sendInPieces } from '../core/stored/pieces.ts'
import { addSnapshot } from '../core/stored/snapshot.ts'
import {
  type StoredChange,
  type StoredData,
  type StoredItem,
  shortened,
  textOfValue,
} from '../core/stored-wire.ts'
import { appStack, type Ending, followCall, tryPatch } from './host-calls.ts'
import { jsonCopy } from './json-copy.ts'
import { orUndefined } from './platform.ts'
import type { Surroundings, Untyped } from './vendors.ts'

interface Options extends Surroundings {
  storage: KeyValueStore
  post: Post
  /** Adds a listener for the person's taps, and for their leaving the app. */
  onAct(listener: () => void): void
}

const AREA = 'hostStorage'
const OWN_KEY = /^tapline:/
/** Each method also has a `Sync` variant. Only WeChat has the batch methods. */
const METHODS: Record<string, Access['name']> = {
  getStorage: 'read',
  batchGetStorage: 'read',
  setStorage: 'write',
  batchSetStorage: 'write',
  removeStorage: 'remove',
  clearStorage: 'clear',
}
/** Limits on the snapshot, which blocks the launch. */
const AT_LAUNCH = { keys: 500, characters: 2000000 }
const NO_GENERATORS = 'the IDE compiled the probe to ES5 without regenerator. Switch ES5 off'
const NOT_FOUND = /not found|查无此/

function itemOf(key: string, given: unknown): StoredChange {
  const value = jsonCopy(given)
  return {
    area: AREA,
    key,
    ...(value === undefined ? { bytes: 0 } : { value, bytes: textOfValue(value).length }),
  }
}

function readItems(
  { own, vendor }: Surroundings,
  isWanted: (key: string, read: number, characters: number) => boolean,
): StoredData {
  const keys: string[] | undefined = orUndefined(() => own.getStorageInfoSync().keys)
  const items: StoredItem[] = []
  const unread = keys ? [] : [{ area: AREA, why: 'the host did not list its keys' }]
  let characters = 0
  for (const key of keys || []) {
    if (OWN_KEY.test(key) || !isWanted(key, items.length, characters)) continue
    const item = itemOf(
      key,
      orUndefined(() => vendor.read(key)),
    )
    characters += item.bytes
    if (item.value !== undefined) items.push(item as StoredItem)
    else if (unread.length === 0) unread.push({ area: AREA, why: 'the host refused to read an item' })
  }
  return { items, databases: [], unread }
}

/** The keys that a call names, each with the value to be written, if any. */
function entriesOf([first, second]: Untyped[]): { key: unknown; value?: unknown }[] {
  if (typeof first !== 'object' || !first) return [{ key: first ?? '', value: second }]
  const list = Array.isArray(first) ? first : first.kvList || first.keyList
  if (!Array.isArray(list)) return [{ key: first.key ?? '', value: first.data }]
  return list.map((entry) => (typeof entry === 'string' ? { key: entry } : Object(entry)))
}

/** Why a call failed, if it did. Alipay's synchronous calls say so in their result. */
function failureOf(ending: Ending, outcome: Untyped, isInResult: boolean): string | undefined {
  if (ending !== 'fail' && ending !== 'threw' && !(isInResult && outcome?.error)) return undefined
  return String(outcome?.errMsg || outcome?.errorMessage || outcome?.message || outcome).slice(0, 200)
}

function recordUses(context: ItemContext, { host, platform, onAct }: Options): void {
  const { kernel, mask } = context
  const log = createAccessLog(context, onAct)
  const written = new Set<string>()

  function observe(method: string, name: Access['name'], call: Call): ResultObserver | undefined {
    const isSync = method.endsWith('Sync')
    const isBatch = method.startsWith('batch')
    const isBare = isSync && platform !== 'alipay'
    const isEncrypted = !isSync && !!call.args[0]?.encrypt
    const itemWith = (key: string, value: unknown): StoredChange => {
      const item = itemOf(key, value)
      if (isEncrypted && item.value !== undefined) item.value = kernel.masker.hide(textOfValue(item.value))
      return item
    }
    const isRecording = kernel.deep.isRecording()
    if (!isRecording && name !== 'write') return undefined
    const items = entriesOf(call.args).map(({ key, value }) =>
      itemWith(String(key), name === 'write' ? value : undefined),
    )
    // Note typed secrets even during a pause, because the next launch's snapshot will include this value.
    for (const { key, value } of items) if (value !== undefined) mask.noteTyped(key, value)
    if (!isRecording) return undefined
    const when = { t: kernel.clock.now(), stack: appStack(call) }

    function logRead(key: string, found: unknown, failure: string | undefined): void {
      // For a missing key, WeChat and Douyin return an empty string, and Alipay returns null.
      const isMissing = !!failure || found === null || (isBare && found === '')
      const item = itemWith(key, isMissing ? undefined : found)
      const old = (item.value !== undefined && !written.has(key)) || undefined
      const failed = failure && !NOT_FOUND.test(failure) ? failure : undefined
      log({ name, item, ...when, identity: JSON.stringify(item.value) || '', details: { old, failed } })
    }

    // Douyin's calls return no promise, so adding callbacks is safe there.
    return followCall(kernel, call, !isSync && platform === 'douyin', (ending, outcome) => {
      if (!kernel.deep.isRecording()) return
      const failure = failureOf(ending, outcome, isSync && !isBare)
      const failed = failure && kernel.masker.text(failure)
      const found = isBare ? outcome : outcome?.[isBatch ? 'dataList' : 'data']
      items.forEach((item, index) => {
        if (OWN_KEY.test(item.key)) return
        if (name !== 'read') {
          if (!failed) written.add(item.key)
          log({ name, item, ...when, details: { failed } })
        } else if (isSync || ending !== 'returned')
          logRead(item.key, isBatch ? found?.[index] : found, failed)
      })
    })
  }

  let isRefused = false
  for (const stem of Object.keys(METHODS)) {
    for (const method of [stem, `${stem}Sync`])
      if (!tryPatch(kernel, host, method, (call) => observe(method, METHODS[stem] as Access['name'], call)))
        isRefused = true
  }
  if (isRefused)
    kernel.record('blind', 'storage', { subject: 'reads and writes', why: 'the host does not allow it' })
}

function takeSnapshot(context: ItemContext, surroundings: Surroundings): void {
  const { kernel, mask } = context
  if (!kernel.deep.isRecording() && !mask.hasTypedPlaces()) return
  let leftOut = 0
  const found = readItems(surroundings, (_key, read, characters) => {
    const hasRoom = read < AT_LAUNCH.keys && characters < AT_LAUNCH.characters
    if (!hasRoom) leftOut++
    return hasRoom
  })
  if (leftOut > 0) found.unread.push({ area: AREA, why: `${leftOut} more keys, to keep the launch quick` })
  if (mask.hasTypedPlaces()) for (const { key, value } of found.items) mask.learnTyped(key, value)
  if (kernel.deep.isRecording()) addSnapshot(context, 'host', found, kernel.clock.now())
}

export function storedDataModule(options: Options): ProbeModule {
  let context: ItemContext

  function start(kernel: Kernel): void {
    try {
      const mask = createStoredMasker(kernel, options.storage)
      context = { kernel, mask, whenMasked: maskAhead(kernel, mask) }
    } catch (error) {
      // Masking uses generators, which an old IDE compiles to calls of a runtime that it does not supply.
      if (/regenerator/i.test(String(error)))
        kernel.record('blind', 'storage', { subject: 'reads and writes', why: NO_GENERATORS })
      throw error
    }
    takeSnapshot(context, options)
    recordUses(context, options)
  }

  return {
    records: ['storage'],
    start,
    commands: {
      storage({ key, token }, kernel) {
        const found = readItems(options, (one) => !key || one === key || maskedKey(context, one) === key)
        const masked = found.items.map((item) => maskedItem(context, item))
        const items = key ? masked : masked.map(shortened)
        return sendInPieces(kernel, options.post, token, { ...found, items }).then(() => ({
          count: items.length,
          ...(key && { asked: key }),
        }))
      },
    },
  }
}
