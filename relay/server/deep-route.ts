import { Refusal } from '../errors.ts'
import { DEEP_NESTING } from '../ingest/deep.ts'
import { parseDeepMessage } from '../ingest/deep-messages.ts'
import { readRequest, syncLimit } from './evidence-routes.ts'
import type { AppContext } from './http.ts'
import type { Services } from './services.ts'

export async function serveDeep(
  c: AppContext,
  { limits, settings, receiveDeep }: Pick<Services, 'limits' | 'settings' | 'receiveDeep'>,
): Promise<Response> {
  const body = await readRequest(c.env.incoming, syncLimit(limits))
  if (settings.deepBytes > 0) return c.json(await receiveDeep(parseDeepMessage(body, DEEP_NESTING)))
  throw new Refusal(409, {
    code: 'light',
    message: 'This session keeps no deep record.',
    hint: 'Start it with --no-light.',
  })
}
