import { MAX_ATTACHMENTS, type SyncReply } from '../../probes/core/wire.ts'
import { problemOf } from '../errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { Hub } from './hub.ts'
import type { Services } from './services.ts'

/** Wraps the hub for phones: adds the recording's id to each view, and saves an answer's images as files. */
export function hubForPhones({ hub, images, recording }: Services): Hub {
  const named = (reply: SyncReply): SyncReply =>
    reply.view ? { ...reply, view: { ...reply.view, recording: recording.id } } : reply

  function save(image: unknown): { file: string } | { error: string } {
    try {
      return { file: images.save(Buffer.from(String(image), 'base64')) }
    } catch (error) {
      // The answer still counts if an image cannot be saved.
      return { error: problemOf(error).message }
    }
  }

  function unpack(action: Record<string, unknown>): void {
    if (Array.isArray(action.images)) action.images = action.images.slice(0, MAX_ATTACHMENTS).map(save)
    // The action was made for another recording, so its attempt id means nothing here.
    if (action.recording && action.recording !== recording.id) action.attempt = null
  }

  return {
    ...hub,
    pushFor: (peer) => named(hub.pushFor(peer)),
    async receive(message, options) {
      const events = message.batches.flatMap((batch) => batch.events).map(fieldsOf)
      for (const { kind, data } of events) if (kind === 'card') unpack(fieldsOf(data))
      const received = await hub.receive(message, options)
      return { ...received, reply: () => named(received.reply()) }
    },
  }
}
