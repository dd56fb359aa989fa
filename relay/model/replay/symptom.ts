/** How a bug shows, and whether a run has it. */
import { includesText } from '../../../probes/core/replay/shown-text.ts'
import { clip, duration, listed, quote } from '../../plain.ts'
import type { Symptom } from '../base/replay-data.ts'
import type { Line } from '../line.ts'
import type { ScreenText } from '../screen.ts'
import { errorsIn, errorsMissingFrom, errorText } from './errors.ts'
import type { Observed } from './observed.ts'

export interface Sign {
  /** Undefined if the run does not show either way. */
  isThere: boolean | undefined
  /** What the run had, as a sentence without its subject, such as "was never blocked". */
  told: string
}

/** What a replay is judged by. */
export interface Criterion {
  /** Missing if the replay is judged by the phone's errors instead. */
  symptom?: Symptom
  errors?: Line[]
  /** A freeze counts even while a page loads. */
  countsLoading?: boolean
  signIn(run: Observed): Sign
}

export function holdsText({ items }: ScreenText, text: string): boolean {
  return includesText(items.map(([, shown]) => shown).join(' '), text)
}

function textSign({ screens }: Observed, text: string, isBugWhenShown: boolean): Sign {
  if (screens.length === 0) return { isThere: undefined, told: 'has no record of its screen' }
  const wasShown = screens.some((screen) => holdsText(screen, text))
  return {
    isThere: wasShown === isBugWhenShown,
    told: `${wasShown ? 'showed' : 'never showed'} ${quote(text)}`,
  }
}

/** Whether the text was on the screen at any time after the person's first step. */
function showsOnceUsed({ screens, stepTimes: [, firstStep = -Infinity] }: Observed, text: string): boolean {
  const standing = screens.findLastIndex(({ since }) => since <= firstStep)
  return screens.slice(Math.max(0, standing)).some((screen) => holdsText(screen, text))
}

/** A page may show a placeholder as it loads, such as a total of 0, that reads like the bug. */
function shownSign(run: Observed, phone: Observed, text: string): Sign {
  const sign = textSign(run, text, true)
  if (!sign.isThere || showsOnceUsed(run, text) || !showsOnceUsed(phone, text)) return sign
  return {
    isThere: undefined,
    told: `${sign.told} only before the first step, and the phone did so after it`,
  }
}

function longestStall({ lines }: Observed, countsLoading: boolean): number {
  const stalls = lines.filter(
    (line) => line.kind === 'perf' && line.name === 'stall' && (countsLoading || !line.data.loading),
  )
  return stalls.reduce((longest, { ms = 0 }) => Math.max(longest, ms), 0)
}

export function criterionFor(symptom: Symptom, phone: Observed): Criterion {
  const { shows, lacks, freezes = 0 } = symptom
  if (shows !== undefined) return { symptom, signIn: (run) => shownSign(run, phone, shows) }
  if (lacks !== undefined) return { symptom, signIn: (run) => textSign(run, lacks, false) }
  // A new browser stalls while it first compiles the app. Count that only if the phone's freeze was during loading too.
  const countsLoading = longestStall(phone, false) < freezes
  return {
    symptom,
    countsLoading,
    signIn(run) {
      const ms = longestStall(run, countsLoading)
      return {
        isThere: ms >= freezes,
        told: ms > 0 ? `was blocked for ${duration(ms)}` : 'was never blocked',
      }
    },
  }
}

/**
 * Returns undefined if the phone had no error that could be the bug. `isOld` identifies errors that the phone
 * also had before the attempt.
 */
export function criterionOfErrors(phone: Observed, isOld: (line: Line) => boolean): Criterion | undefined {
  const lines = phone.lines.filter((line) => !isOld(line))
  const touchedAt = lines.find(({ kind }) => kind === 'touch' || kind === 'input')?.at ?? -Infinity
  const afterTouch = errorsIn({ lines: lines.filter(({ at }) => at >= touchedAt) })
  const errors = afterTouch.length > 0 ? afterTouch : errorsIn({ lines })
  if (errors.length === 0) return undefined
  const named = (some: Line[]): string =>
    listed(
      some.map((line) => clip(errorText(line), 100)),
      2,
    )
  return {
    errors,
    signIn(run) {
      const missing = errorsMissingFrom(errorsIn(run), errors)
      if (missing.length === 0) return { isThere: true, told: `had the phone’s error: ${named(errors)}` }
      if (missing.length === errors.length)
        return { isThere: false, told: `did not have the phone’s error: ${named(errors)}` }
      return { isThere: undefined, told: `had only some of the phone’s errors, and not ${named(missing)}` }
    },
  }
}

export function symptomFlag({ shows, lacks, freezes }: Symptom): string {
  if (shows !== undefined) return `--shows ${quote(shows)}`
  return lacks === undefined ? `--freezes ${freezes}` : `--lacks ${quote(lacks)}`
}
