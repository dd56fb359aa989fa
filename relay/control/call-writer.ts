import type * as z from 'zod'
import type { Recording } from '../store/recordings.ts'
import type { WriterCall } from './call.ts'
import { askRelay } from './client.ts'
import { unwrap } from './outcome.ts'

/** Sends the call to the relay, or runs it in this process under the recording's lock if no relay is running. */
export async function callWriter<Input extends z.ZodType, Output>(
  recording: Recording,
  call: WriterCall<Input, Output>,
  given: z.input<Input>,
): Promise<Output> {
  const outcome = await askRelay(recording, call.name, given)
  if (outcome) return unwrap(outcome) as Output
  const { performUnderLock } = await import('./under-lock.ts')
  return performUnderLock(recording, call, given)
}
