import { randomUUID } from 'node:crypto'
import type * as z from 'zod'
import { isItemAskedFor, type StoredData, shortened } from '../../probes/core/stored-wire.ts'
import { parseJson } from '../../probes/core/text.ts'
import { writerCall } from '../control/call.ts'
import { callWriter } from '../control/call-writer.ts'
import { TaplineError } from '../errors.ts'
import { isPersons, requireAttempt } from '../model/attempt.ts'
import { isMiniProgram } from '../model/base/mini-programs.ts'
import { deepStatusOf } from '../model/deep.ts'
import { type AttemptItem, storageDuring, storedDataIn } from '../model/stored.ts'
import { stepInCase } from '../model/verdict/next-step.ts'
import { clip, paragraph, quote } from '../plain.ts'
import { readBodyOf, readDeepLines } from '../store/deep.ts'
import { requireSession } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { deepText } from '../text/deep.ts'
import { nextLine } from '../text/next-line.ts'
import { storedListText, storedValueText } from '../text/stored.ts'
import { ask, deviceCalled, onDevice } from './ask-device.ts'
import { argument, flag } from './fields.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

const liveInput = onDevice.extend({
  key: argument('an item’s key, or database/store/key in IndexedDB', text(1000).optional()),
})
const input = liveInput.extend({
  attempt: flag('<id>', 'as it was during this attempt, and what changed', text(20).optional()),
})

interface Storage extends StoredData {
  items: AttemptItem[]
  device: string | undefined
  /** The line that records this `storage` command. */
  seq?: number
  attempt?: string
  isMiniProgram?: true | undefined
  /** Says what is missing from the attempt's deep record, if anything is. */
  caveat?: string | undefined
  next?: string | undefined
}

export const liveStorage = writerCall({
  name: 'live-storage',
  input: liveInput,
  async write({ device, key }, context): Promise<Storage> {
    const reply = await ask(context, { name: 'storage', token: randomUUID(), key }, device)
    return {
      seq: reply.seq,
      device: reply.device,
      isMiniProgram: isMiniProgram(context.journal.state.devices[reply.device ?? '']?.info) || undefined,
      ...storedDataIn(parseJson(reply.posted)),
    }
  },
})

function storageOfAttempt(
  recording: Recording,
  id: string,
  { key, device }: z.output<typeof input>,
): Storage {
  const state = loadState(recording)
  const attempt = requireAttempt(state, id)
  const phone = device && deviceCalled(device, Object.values(state.devices))
  const lines = readDeepLines(recording, state, attempt)
  const found = storageDuring(attempt, lines, (line) => readBodyOf(recording, line), phone)
  const caveat = deepText(attempt.id, deepStatusOf(attempt, state))
  if (!found) {
    throw new TaplineError(
      'no_storage',
      `${attempt.id} has no snapshot of stored data. ${(isPersons(attempt) && caveat) || 'Only a person’s phone takes a snapshot, when the app loads and recording is not paused.'}`,
      'Run `tapline storage` to see what the phone has now.',
    )
  }
  const items = key ? found.items.filter((item) => isItemAskedFor(item, key)) : found.items.map(listedItem)
  return {
    attempt: attempt.id,
    ...found,
    items,
    caveat,
    next: stepInCase(state),
    isMiniProgram: isMiniProgram(state.devices[found.device ?? '']?.info) || undefined,
  }
}

function listedItem(item: AttemptItem): AttemptItem {
  const short: AttemptItem = shortened(item)
  if (item.became === undefined) return short
  const { value: became, cut = short.cut } = shortened({ ...item, value: item.became })
  return { ...short, became, cut }
}

export const storage = callerOperation({
  name: 'storage',
  input,
  run(given, caller): Storage | Promise<Storage> {
    const { attempt, key, device } = given
    const recording = requireSession(caller)
    return attempt
      ? storageOfAttempt(recording, attempt, given)
      : callWriter(recording, liveStorage, { key, device })
  },
  render(output, { key }) {
    const { items, attempt, caveat, unread } = output
    const command = `tapline storage${attempt ? ` --attempt ${attempt}` : ''}`
    const [only] = items
    let body = storedListText(output, command)
    if (key && only && items.length === 1) body = storedValueText(only)
    else if (key && !only) {
      const where =
        unread.length > 0
          ? ` in what could be read (not ${clip(unread.map(({ area }) => area).join(', '), 80)})`
          : ''
      body = `Nothing is stored under ${quote(key)}${where}. For every key: ${command}`
    }
    return paragraph(
      attempt &&
        !key &&
        `Stored as the ${output.isMiniProgram ? `mini program of ${attempt} launched` : `page of ${attempt} loaded`}, and what became of it by the answer:`,
      body,
      caveat && clip(caveat, 250),
      nextLine(output.next),
    )
  },
})
