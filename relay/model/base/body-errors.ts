import { parseJson } from '../../../probes/core/text.ts'
import { quote, words } from '../../plain.ts'
import { fieldsOf } from './json.ts'

/** Many servers answer 200, and put the failure in the body, as in `{code: 500, msg: '库存不足'}`. */
export interface BodyError {
  /** The field that signals the failure, with its value, such as `code 500`. */
  sign: string
  message?: string | undefined
}

const CODE_KEYS = [
  'code',
  'errcode',
  'errCode',
  'errorCode',
  'error_code',
  'errno',
  'err_no',
  'ret',
  'retCode',
  'status',
]
const MESSAGE_KEYS = [
  'msg',
  'message',
  'errmsg',
  'errMsg',
  'errorMsg',
  'errorMessage',
  'error_msg',
  'err_tips',
]
const USUAL_SUCCESS = /^(?:0+|2\d\d|[12]0{3,5}|ok|success)$/i
const SAYS_SUCCESS = /^ok$|:ok$|success|成功/i
const SAYS_FAILURE = /fail|error|invalid|denied|expired|失败|错误|异常|无效|过期|不足|不存在|未登录/i
/** Error bodies are short, so longer bodies are not parsed for each row. */
const LONGEST_BODY = 4000

export function errorInBody(body: unknown): BodyError | undefined {
  const fields = fieldsOf(typeof body === 'string' && body.length <= LONGEST_BODY ? parseJson(body) : body)
  const message = MESSAGE_KEYS.map((key) => fields[key]).find(
    (text): text is string => typeof text === 'string' && text !== '',
  )
  if (fields.success === false) return { sign: 'success false', message }
  const key = CODE_KEYS.find((name) => ['number', 'string'].includes(typeof fields[name]))
  if (!key || !message) return undefined
  const code = String(fields[key])
  // Servers disagree on what 0 and 1 mean, and a `status` or a non-numeric code may be ordinary data. In
  // those cases the message decides.
  const isErrorCode = /^-?\d+$/.test(code) && !USUAL_SUCCESS.test(code) && code !== '1'
  const isTelling = isErrorCode && (key !== 'status' || Number(code) >= 400)
  const saysFailure = SAYS_FAILURE.test(message) && !/^no error/i.test(message)
  const isRefused = saysFailure ? code !== '200' : isTelling && !SAYS_SUCCESS.test(message)
  return isRefused ? { sign: `${key} ${code}`, message } : undefined
}

export function bodyErrorText({ sign, message }: BodyError): string {
  return words(`but ${sign}`, message && quote(message, 120))
}
