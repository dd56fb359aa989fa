import { type ToolRequest, toolRequestsOf } from '../base/agent-calls.ts'
import { fieldsOf } from '../base/json.ts'
import type { SentDraft } from '../line.ts'
import { type AgentCall, signatureOf, signatureOfRequests } from './call-signature.ts'

export const LOOP_DEFAULTS = { loopRepetitions: 3, loopLength: 8 }

export type LoopSettings = typeof LOOP_DEFAULTS

export interface Loop {
  pattern: string
  /** How many times in a row the pattern has occurred so far. */
  repetitions: number
  /** The `seq` of each call in the loop's latest repetitions. */
  evidence: number[]
  /** The loop has not been reported before. */
  isNew: boolean
}

/** Takes each model or tool call, uncut and unmasked, and returns the loop that the run is in. */
export type LoopDetector = (call: AgentCall, seq: number, signature?: string) => Loop | undefined

interface Seen {
  signature: string
  label: string
  isTool: boolean
  seq: number
}

/** One call, or all the calls of one turn. Their order within the turn is ignored. */
interface Step {
  signature: string
  calls: Seen[]
}

interface Repeat extends Pick<Loop, 'repetitions' | 'evidence'> {
  block: Step[]
}

/** A turn with more tool calls than this is compared by its first ones. */
const MOST_CALLS_IN_TURN = 256

function stepOf(calls: Seen[]): Step {
  const signatures = calls.map(({ signature }) => signature)
  return { signature: signatures.sort().join(), calls: [...calls] }
}

/** Finds the shortest block of steps that keeps repeating at the end of the run. */
function createRepeatFinder({ loopRepetitions, loopLength }: LoopSettings) {
  const recent: Step[] = []
  /** Indexed by block length: how many steps in a row have equalled the step that many places earlier. */
  let streaks = new Array<number>(loopLength + 1).fill(0)

  const streaksWith = (step: Step): number[] =>
    streaks.map((streak, length) =>
      length > 0 && recent.at(-length)?.signature === step.signature ? streak + 1 : 0,
    )

  /** The repeat that there would be if this step came next. */
  function peek(step: Step): Repeat | undefined {
    const turns = streaksWith(step).map((streak, length) =>
      length > 0 ? Math.floor(streak / length) + 1 : 0,
    )
    const length = turns.findIndex((count) => count >= loopRepetitions)
    if (length < 0) return undefined
    const steps = [...recent, step].slice(-length * loopRepetitions)
    const evidence = steps.flatMap(({ calls }) => calls.map(({ seq }) => seq))
    return { block: steps.slice(-length), repetitions: turns[length] ?? 0, evidence }
  }

  function add(step: Step): Repeat | undefined {
    const repeat = peek(step)
    streaks = streaksWith(step)
    if (recent.push(step) > loopLength * loopRepetitions) recent.shift()
    return repeat
  }
  return { peek, add }
}

/** A turn is a model call and the tool calls that follow it, which may finish in any order or never run. */
function createTurnWatcher(settings: LoopSettings): (call: AgentCall, seen: Seen) => Repeat | undefined {
  const finder = createRepeatFinder(settings)
  let turn: { seq: number; requests: ToolRequest[]; tools: Seen[] } | undefined

  function endTurn(next: AgentCall): Repeat | undefined {
    if (!turn) return undefined
    const { seq, requests, tools } = turn
    if (tools.length >= requests.length) {
      // A repeat that ends in this turn was reported with its last tool call.
      if (tools.length > 0) finder.add(stepOf(tools))
      return undefined
    }
    const label = `request for ${requests.map(({ name }) => name).join(', ')}`
    return finder.add(
      stepOf([{ signature: signatureOfRequests(requests, next), label, isTool: true, seq }, ...tools]),
    )
  }

  return (call, seen) => {
    if (!seen.isTool) {
      const repeat = endTurn(call)
      turn = { seq: seen.seq, requests: toolRequestsOf(fieldsOf(call.data).toolCalls), tools: [] }
      return repeat
    }
    if (!turn || turn.tools.length >= MOST_CALLS_IN_TURN) return undefined
    turn.tools.push(seen)
    return turn.tools.length >= turn.requests.length ? finder.peek(stepOf(turn.tools)) : undefined
  }
}

function patternOf(block: Step[]): string {
  const labelsIn = ({ calls }: Step): string[] => calls.map(({ label }) => label).sort()
  return block.map((step) => labelsIn(step).join(' + ')).join(' → ')
}

/** Identifies a cycle, whichever step it starts at, and with or without the model's calls in between. */
function cycleOf(block: Step[]): string {
  const calls = block.flatMap((step) => step.calls)
  const members = calls.some(({ isTool }) => isTool) ? calls.filter(({ isTool }) => isTool) : calls
  return [...new Set(members.map(({ signature }) => signature))].sort().join()
}

/** The repeat with the most repetitions. The first wins a tie. */
export function longest<T extends { repetitions: number }>(repeats: (T | undefined)[]): T | undefined {
  return repeats.reduce(
    (best, one) => ((one?.repetitions ?? 0) > (best?.repetitions ?? 0) ? one : best),
    undefined,
  )
}

export function createLoopDetector(settings = LOOP_DEFAULTS): LoopDetector {
  const amongAll = createRepeatFinder(settings)
  // A stuck agent's prompt grows with each turn, so its tool calls are also watched by themselves.
  const amongTools = createRepeatFinder(settings)
  const amongTurns = createTurnWatcher(settings)
  const reported = new Set<string>()
  return (call, seq, signature = signatureOf(call)) => {
    const seen = { signature, label: `${call.kind} ${call.name}`, isTool: call.kind === 'tool', seq }
    const step = stepOf([seen])
    const found = longest([
      amongAll.add(step),
      amongTurns(call, seen),
      seen.isTool ? amongTools.add(step) : undefined,
    ])
    if (!found) return undefined
    const { block, repetitions, evidence } = found
    const cycle = cycleOf(block)
    const isNew = !reported.has(cycle)
    reported.add(cycle)
    return { pattern: patternOf(block), repetitions, evidence, isNew }
  }
}

export function loopLine({ pattern, repetitions, evidence }: Loop): SentDraft {
  return { kind: 'loop', name: pattern.slice(0, 200), data: { pattern, repetitions, evidence } }
}
