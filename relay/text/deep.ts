import type { DeepStatus } from '../model/deep.ts'
import { plural } from '../plain.ts'
import { clockTime } from './event.ts'

const ABSENT = {
  off: 'has no deep record: the session was started with --light, or its probe keeps none.',
  withheld: 'has no deep record. The phone sends it only when the person taps Start or answers there.',
}

/** Says what is missing from an attempt's deep record. Returns undefined if the record is complete. */
export function deepText(attempt: string, status: DeepStatus): string | undefined {
  const { state } = status
  if (state === 'off' || state === 'withheld') return `${attempt} ${ABSENT[state]}`
  if (state === 'arriving') return arrivingText(attempt)
  return holesText(status)
}

export function arrivingText(attempt: string): string {
  return `More of the deep record is on its way: the phone sends it while the app is open. To wait for it: tapline await ${attempt}`
}

export function holesText({ wholeFrom, missingPages, isOfLaunches }: DeepStatus): string | undefined {
  const holes = [
    wholeFrom && `is whole only from ${clockTime(wholeFrom)}, as there was no room for all`,
    missingPages &&
      (isOfLaunches
        ? `may lack some or all of ${plural(missingPages, 'run')} of the mini program, which ended before it was saved`
        : `lacks ${plural(missingPages, 'page')} that closed before the record was saved`),
  ].filter(Boolean)
  return holes.length > 0 ? `The deep record ${holes.join(', and ')}.` : undefined
}
