import { withoutVersion } from '../dev-server/versioned.ts'

/** A position in code as it ran. Lines and columns start at 1. */
export interface StackFrame {
  url: string
  line: number
  column: number
  fn?: string
}

const MAX_STACK_CHARACTERS = 64 * 1024
const MAX_LINE_CHARACTERS = 2048
const MAX_FRAMES = 50
const V8_FRAME = /^\s+at /

/**
 * Reads the stacks of V8, WebKit and Firefox, in linear time since a device can send anything. Frames with no
 * position of their own, such as native and `eval` ones, are left out.
 */
export function parseStack(stack: string, message?: string): StackFrame[] {
  const lines = withoutMessage(stack, message).slice(-MAX_STACK_CHARACTERS).split(/\r?\n/)
  // A V8 stack starts with the message, which may quote another stack. The real frames are the last block.
  const end = lines.findLastIndex((line) => V8_FRAME.test(line)) + 1
  const start = lines.findLastIndex((line, i) => i < end && !V8_FRAME.test(line)) + 1
  const isOnlyMessage = end === 0 && /^[\w$.]*(?:: |Error$)/.test(lines[0] ?? '')
  if (isOnlyMessage) return []

  const block = end > 0 ? lines.slice(start, end) : lines
  const parse = end > 0 ? parseV8 : parseAtSign
  return block
    .slice(0, MAX_FRAMES)
    .flatMap((line) => (line.length > MAX_LINE_CHARACTERS ? [] : (parse(line.trim()) ?? [])))
}

function withoutMessage(stack: string, message: string | undefined): string {
  const start = message ? stack.indexOf(`: ${message}`) : -1
  if (start < 0 || stack.lastIndexOf('\n', start) >= 0) return stack
  return `Error${stack.slice(start + `: ${message}`.length)}`
}

/** `at fn (url:1:2)` or `at url:1:2`. A path may hold brackets and spaces of its own. */
function parseV8(line: string): StackFrame | undefined {
  const text = line.replace(/^at (?:async )?/, '')
  const open = text.endsWith(')') ? text.indexOf(' (') : -1
  return open < 0 ? frame(text) : frame(text.slice(open + 2, -1), text.slice(0, open))
}

/** `fn@url:1:2` or `url:1:2`. A path may hold an `@` of its own. */
function parseAtSign(line: string): StackFrame | undefined {
  const sign = /^[a-z][\w+.-]*:\/\//i.test(line) ? -1 : line.indexOf('@')
  // Firefox marks closures and the cause of a call: `async*pay/<`.
  const name = line.slice(0, Math.max(sign, 0)).split('*').at(-1) ?? ''
  return frame(line.slice(sign + 1), /^(?:global|module) code$/.test(name) ? '' : name.split('/', 1)[0])
}

function frame(location: string, name = ''): StackFrame | undefined {
  const position = /:([1-9]\d{0,8}):([1-9]\d{0,8})$/.exec(location)
  if (!position || location.startsWith('eval at ') || / line \d+ > /.test(location)) return undefined
  const fn = name.replace(/^Object\.| \[as .*/g, '')
  return {
    url: withoutVersion(location.slice(0, position.index)),
    line: Number(position[1]),
    column: Number(position[2]),
    ...(/^[\p{ID_Continue}$#. ]{1,100}$/u.test(fn) && { fn }),
  }
}
