import type { Masker } from '../../probes/core/mask.ts'
import { Refusal } from '../errors.ts'
import type { Limits } from '../limits.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import { maskJson } from '../store/masking.ts'
import { decodeUtf8 } from './body.ts'
import { type JsonObject, parseObjects } from './json.ts'

const MAX_NAME = 200

/** Returns the `probe` lines for a body that was posted to `/log`. */
export function postedLines(body: Buffer, masker: Masker, limits: Limits): SentDraft[] {
  return parseObjects(decodeUtf8(body), limits).map((object) => postedLine(object, masker))
}

function postedLine(object: JsonObject, masker: Masker): SentDraft {
  const { session, sessionId } = object
  if (
    session !== undefined &&
    session !== null &&
    !(typeof session === 'string' && /^[\w.-]+$/.test(session))
  ) {
    throw new Refusal(400, {
      code: 'bad_session',
      message: 'The session field is not a session name.',
      hint: 'Use only letters, digits, dots, dashes and underscores, or leave the field out.',
    })
  }
  maskJson(object, masker)
  // Cursor's probes put their debugging session's id under a key that the masker would take for a secret.
  if (typeof sessionId === 'string' && /^(debug-session|[\da-f]{6})$/.test(sessionId))
    object.sessionId = sessionId
  return {
    kind: 'probe',
    name: firstText(object.probe, object.name, object.message, object.msg, object.event) ?? 'log',
    hypothesis: firstText(object.hypothesis, object.hypothesisId, fieldsOf(object.data).hypothesisId),
    data: object,
  }
}

function firstText(...values: unknown[]): string | undefined {
  return (values.find((value) => typeof value === 'string' && value) as string | undefined)?.slice(
    0,
    MAX_NAME,
  )
}
