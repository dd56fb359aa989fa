import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { TaplineError } from '../../../relay/errors.ts'

/**
 * Asks the user a question through the host, which then repeats the call with the answer. Returns the request to send,
 * or undefined if the call may proceed. With a host that has no dialogs, the agent's claim of consent is trusted.
 */
export function requireConsent(
  question: string,
  server: Server,
  { mcpReq }: ServerContext,
): InputRequiredResult | undefined {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined
  const capabilities = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities()
  if (!capabilities?.elicitation) return undefined
  const response = inputResponse(mcpReq.inputResponses, 'consent')
  if (response.kind !== 'elicit') {
    const consent = inputRequired.elicit({
      message: question,
      requestedSchema: { type: 'object', properties: {} },
    })
    return inputRequired({ inputRequests: { consent } })
  }
  if (response.action === 'accept') return undefined
  throw new TaplineError(
    'declined',
    'The user did not agree, so nothing was done.',
    'Do not ask again. Ask them how they would like to go on.',
  )
}
