import { type Attempt, isPersons } from './attempt.ts'
import { isMiniProgram } from './base/mini-programs.ts'
import type { Device } from './state.ts'

type Devices = Record<string, Device>

function deviceOf({ answer, tally }: Attempt, devices: Devices): Device | undefined {
  return devices[answer?.device ?? tally.devices[0] ?? '']
}

/** Devices in one class may differ in version and model, but not in system, browser, touch support or automation. */
function classOf(device: Device): string {
  const { os, browser, info } = device
  return [os, browser, !!info.touch, !!info.automated].join().replace(/ [\d.]+/g, '')
}

/** Whether `after` repeated what `before` did, so that a different result can be attributed to the code. */
export function isSameTrigger(before: Attempt, after: Attempt, devices: Devices): boolean {
  if (!isPersons(before) || !isPersons(after))
    return JSON.stringify(before.trigger) === JSON.stringify(after.trigger)
  const a = deviceOf(before, devices)
  const b = deviceOf(after, devices)
  if (a && (!b || classOf(a) !== classOf(b))) return false
  // "It just happened" has no steps to compare.
  if (before.trigger.type === 'report') return true
  const steps = ({ steps, title, url }: Attempt): string =>
    JSON.stringify([steps.length > 0 ? steps : title, url])
  return steps(before) === steps(after)
}

/** Whether this is a person's attempt in a proxied web page, with the deep record that a replay needs. */
export function isReplayable(attempt: Attempt): boolean {
  return isPersons(attempt) && !!attempt.deep && !!attempt.loaded && !isMiniProgram(attempt.phone?.info)
}

export function replaysOf(attempts: Attempt[], { id }: Attempt): Attempt[] {
  return attempts.filter(({ trigger, again }) => trigger.type === 'replay' && again === id)
}

export function shellWords(command: string[]): string {
  return command
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ')
}

/** Includes the working directory, because that is part of the trigger. */
export function observeCommand(flags: string, { command, cwd }: { command: string[]; cwd: string }): string {
  return `${cwd === '.' ? '' : `(in ${shellWords([cwd])}/) `}tapline observe ${flags} -- ${shellWords(command)}`
}

/** The command that repeats an attempt after the fix. */
export function repeatCommand({ id, trigger, title, again }: Attempt): string {
  switch (trigger.type) {
    case 'command':
      return observeCommand('--phase post-fix', trigger)
    case 'browse':
      return `tapline browse ${shellWords([title])} --phase post-fix, with the same script and options`
    case 'replay':
      return `tapline replay ${again} --phase post-fix`
    case 'test':
      return 'the same test with TAPLINE_PHASE=post-fix'
    default:
      return `tapline checkpoint --again ${id} --phase post-fix`
  }
}
