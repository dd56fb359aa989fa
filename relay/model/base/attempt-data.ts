import { PHASE_RESULTS, type Phase } from '../../../probes/core/wire.ts'
import { match, need, symptom } from './replay-data.ts'
import * as is from './schema.ts'

/** The schemas of the data in an attempt's lines. */

const texts = is.array(is.string)
const counts = is.record(is.number)

/** The values are not checked, because an export masks any value whose key looks secret, such as a probe named `token`. */
const byProbeName = <Value>(): is.Schema<Record<string, Value>> =>
  is.anyObject as is.Schema<Record<string, Value>>

const trigger = is.either(
  is.object({ type: is.oneOf(['checkpoint']) }),
  // "It just happened", from the card.
  is.object({ type: is.oneOf(['report']) }),
  is.object({ type: is.oneOf(['command']), command: texts, cwd: is.string }),
  // `script` is a hash of what ran, and `device` the browser and phone that it imitated.
  is.object({ type: is.oneOf(['browse', 'replay', 'test']), script: is.string, device: is.string }),
)
export type Trigger = is.TypeOf<typeof trigger>

const tally = is.object({
  events: is.number,
  lost: is.number,
  paused: is.boolean,
  kinds: counts,
  /** Keyed by `probeKey`. */
  probes: byProbeName<number>(),
  /** When each expected probe last fired. Keyed by `probeKey`. */
  firedAt: is.optional(byProbeName<number>()),
  /** The device that was touched most recently comes first. */
  devices: texts,
  /** The pages and workers that took part, by `streamKey`. */
  streams: is.optional(texts),
  /** A page made a request that the app's own server answered. */
  calledServer: is.optional(is.boolean),
  /** The first few hosts, besides its own, that a page made requests to. */
  otherServers: is.optional(texts),
  /** An HTML document was loaded through the proxy. */
  loadedDocument: is.optional(is.boolean),
  /** When the freshest page that fired an expected probe was loaded or hot-updated. */
  expectedFreshAt: is.number,
  /** The `seq` of the first few lines of each finding, so that a summary need not read all of a huge attempt. */
  landmarks: byProbeName<number[]>(),
  /** The `seq` of the latest touch. Each landmark is stored with the touch that preceded it. */
  touchSeq: is.number,
})
/** Running totals of an attempt's lines. The size is bounded, however many lines there are. */
export type Tally = is.TypeOf<typeof tally>

export const attemptSpec = is.object({
  trigger,
  phase: is.oneOf(Object.keys(PHASE_RESULTS) as Phase[]),
  title: is.string,
  steps: texts,
  expect: texts,
  expectAbsent: texts,
  reason: is.optional(is.string),
  url: is.optional(is.string),
  reload: is.optional(is.boolean),
  watch: is.optional(texts),
  again: is.optional(is.string),
  /** With `again`, the path at which the original attempt began. Unlike `url`, this is not part of the trigger. */
  returnTo: is.optional(is.string),
  /** The probes in `expect` that count even if they fire before Start. */
  expectAtLoad: is.optional(texts),
  /**
   * Version 2 keeps a page load before Start apart from the steps, and counts its servers' events.
   * Older checkpoints do neither.
   */
  rules: is.optional(is.number),
  /** A wider check, which is never a before or an after run. */
  wider: is.optional(is.boolean),
  /** Earlier lines that count for this attempt, apart from lines that belong to the attempts in `except`. */
  lookback: is.optional(
    is.object({ since: is.number, fromSeq: is.number, except: is.optional(texts), tally }),
  ),
})
/** What an attempt asks for: its trigger, steps and expectations. */
export type AttemptSpec = is.TypeOf<typeof attemptSpec>

export const answer = is.object({
  result: is.oneOf([...Object.values(PHASE_RESULTS).flat(), 'inconclusive', 'autopilot']),
  via: is.oneOf(['device', 'viewer', 'chat', 'command']),
  note: is.optional(is.string),
  automated: is.optional(is.boolean),
  /** The number of the last event in each stream on the answering device. */
  marks: is.optional(counts),
  /** For the agent's own attempts: how many runs there were, and how many showed the bug. */
  runs: is.optional(is.object({ total: is.number, failed: is.number })),
  /** How the run ended, in a sentence. */
  outcome: is.optional(is.string),
  /** The next five fields are set only by a replay. */
  match: is.optional(match),
  /** The symptom that the replay was judged by, if one was named. */
  symptom: is.optional(symptom),
  needs: is.optional(is.array(need)),
  /** What the replay could not restore, or did differently from the phone. */
  caveats: is.optional(texts),
  /** The requests that had no recorded response, and that the replay did not send. */
  unsent: is.optional(texts),
  /** Other details of the run, such as an exit code or a trace file. */
  details: is.optional(is.record(is.anything)),
})
export type Answer = is.TypeOf<typeof answer>

/** Why an attempt's evidence can be incomplete. */
export const REASONS = ['gap', 'paused', 'not_flushed', 'address_changed'] as const
export type Reason = (typeof REASONS)[number]

export const evidence = is.object({
  complete: is.boolean,
  reasons: is.array(is.oneOf(REASONS)),
  events: is.number,
  lost: is.number,
  missing: texts,
  /** Probes of `--expect-absent` that fired. */
  unexpected: texts,
  /** What took part but was not recorded. Computed when the attempt is read, and never stored. */
  blind: is.optional(texts),
})
export type Evidence = is.TypeOf<typeof evidence>

const functionState = is.object({
  name: is.string,
  line: is.number,
  /** The line on which the function's body opens. */
  bodyLine: is.number,
  /** A hash of the function's own code, without the functions nested in it. */
  hash: is.string,
  /** Another function begins between `line` and `bodyLine`, or this function begins in that range of another function. */
  sharesLine: is.optional(is.boolean),
})
export type FunctionState = is.TypeOf<typeof functionState>

const fileState = is.object({
  /** A hash of the file without its probes, comments and blank lines, or the word `deleted`. */
  hash: is.string,
  savedAt: is.number,
  /** The baseline has no such file. */
  isNew: is.optional(is.boolean),
  /** For a test file, its hash in the baseline. A test file's hash is the hashes of its cases, joined by dots. */
  was: is.optional(is.string),
  /** A script's functions that differ from the baseline. Missing if they could not be determined. */
  functions: is.optional(is.array(functionState)),
  /** A hash of the code outside all functions, if that differs too. */
  rest: is.optional(is.string),
})
export type FileState = is.TypeOf<typeof fileState>

const commandFiles = is.object({
  /** A hash of the package.json script that the command runs. */
  script: is.optional(is.string),
  /** The command names source files, and so does not run a whole suite. */
  namesFiles: is.boolean,
  /** The named files that test the app, or that do not exist. */
  checks: texts,
})
export type CommandFiles = is.TypeOf<typeof commandFiles>

export const codeState = is.object({
  hash: is.string,
  /** When a source file was last saved. */
  changedAt: is.number,
  head: is.optional(is.string),
  /** The hash of each file that differs from `head`. */
  files: is.record(is.string),
  /** The id of the code as the session first found it. Release 0.1.0 wrote neither this nor `changes`. */
  baseline: is.optional(is.string),
  /** Each file that differs from the baseline. */
  changes: is.optional(is.record(fileState)),
  /** The tracked paths that were scanned in addition to the project. */
  places: is.optional(texts),
  command: is.optional(commandFiles),
  /** The files that were written during the attempt, each with its `changes` hash before and after. */
  written: is.optional(is.array(is.object({ file: is.string, was: is.optional(is.string), now: is.string }))),
})
/** The project's code as an attempt began. */
export type CodeState = is.TypeOf<typeof codeState>
