import { paragraph } from '../../../relay/plain.ts'
import { ownCommandText } from '../this-copy.ts'

/** Replies are written for the command line. This maps its commands and flags to their MCP equivalents. */
const EQUIVALENTS: Record<string, string> = {
  'tapline calls': 'logs with calls: true, attempt, and any of fn, file, grep, slow or since',
  'tapline cancel': 'answer with cancel: true',
  'tapline casefile': 'verdict with casefile: true',
  'tapline diff': 'logs with diff',
  'tapline inspect': 'device with action: inspect',
  'tapline eval': 'device with action: eval',
  'tapline logpoint': 'device with action: logpoint, place and expression',
  'tapline qr': 'status',
  'tapline reload': 'device with action: reload',
  'tapline screen': 'logs with screen: text or image, attempt, and seq for --at',
  'tapline screenshot': 'device with action: screenshot',
  'tapline show': 'logs with seq',
  'tapline storage': 'device with action: storage, and attempt',
  'tapline start --install-cloudflared': 'install_cloudflared, once the user has said yes',
  '--after': 'since',
  '--no-tunnel': 'tunnel: false',
}

const SHELL_COMMANDS =
  'browse clean demo doctor inject install observe replay sessions snippet uninstall view'
const SHELL_FLAGS = '--cloudflared --device-port --json --keep-host --light --maps --origin --port --session'
const SHELL_ONLY = [...SHELL_COMMANDS.split(' ').map((name) => `tapline ${name}`), ...SHELL_FLAGS.split(' ')]

/** Appends the MCP equivalent of each command that `text` advises. The text may quote a device, so it is not rewritten. */
export function withToolNames(text: string): string {
  const isNamed = (words: string): boolean => new RegExp(`${words}(?![\\w-])`).test(text)
  const equivalents = Object.entries(EQUIVALENTS)
    .filter(([words]) => isNamed(words))
    .map(([words, tool]) => `for ${words}, use ${tool}`)
  const shellOnly = SHELL_ONLY.filter(isNamed)
  return paragraph(
    text,
    equivalents.length > 0 && `Over MCP: ${equivalents.join('; ')}.`,
    shellOnly.length > 0 &&
      `Only in your shell: ${shellOnly.join(', ')}. There, tapline is: ${ownCommandText()}`,
  )
}
