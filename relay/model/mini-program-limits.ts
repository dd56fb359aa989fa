import { TaplineError } from '../errors.ts'

const PROBE = 'a probe, such as console.log("[tapline] name", value), and preview again'
const READ_DATA = '`tapline inspect page`, `tapline inspect data` or `tapline inspect data.<path>`'
const PICTURE = 'Ask the person for a screenshot in the chat'

/** For each command that a mini program cannot support: the reason, and what to do instead. */
const LIMITS = {
  eval: ['its host runs no code from a text', `Use ${READ_DATA}, or \`tapline storage\`. Or add ${PROBE}.`],
  screenshot: ['its host lets no script draw the page', `${PICTURE}, or use ${READ_DATA}.`],
  'screen --image': ['its data is recorded, and not its pixels', `Leave out --image. ${PICTURE}.`],
  'inspect <selector>': ['the probe cannot see its elements', `Use ${READ_DATA}.`],
  logpoint: ['its code does not pass through the relay', `Add ${PROBE}.`],
  replay: ['only its host can run it', 'Ask the person again, with `tapline checkpoint --again <attempt>`.'],
  'reload --hard': [
    'it gets new code only from a new preview',
    'Preview it again in the IDE. Plain `tapline reload` opens the page afresh.',
  ],
  '--watch': [
    'the probe cannot see its elements',
    'Leave out --watch. The screen rows tell what setData changed.',
  ],
} as const

export function notInMiniProgram(what: keyof typeof LIMITS, code = 'device_failed'): TaplineError {
  const [why, hint] = LIMITS[what]
  return new TaplineError(code, `${what} does not work in a mini program: ${why}.`, hint)
}
