import { type AgentCall, signatureOf } from '../model/agent-runs/call-signature.ts'
import { createLoopDetector, type Loop, type LoopSettings, longest } from '../model/agent-runs/loops.ts'

/**
 * The calls that one agent makes, one after another. Each lane has its own loop detector, because agents that
 * run in parallel would hide each other's loops, and would seem to repeat each other's calls.
 */
export interface Lane {
  settings: LoopSettings
  /** `startedAt` is the call's `performance.now()` start time, if its start was seen. */
  detect(call: AgentCall, seq: number, startedAt?: number): Loop | undefined
  /**
   * Opens a lane for work that this lane starts. A branch that runs alone also feeds its calls to this lane, so a loop
   * is found even if an agent opens a branch for each step. Branches that overlap count together as one step here.
   */
  branch(): Lane
  /** The id of the batch of parallel branches that this lane is in. Only batches below `root` count. */
  batchWithin(root: Lane): number | undefined
  close(): void
}

interface Signed {
  call: AgentCall
  seq: number
  signature: string
}

type Loops = (Loop | undefined)[]

/** What a branch knows of the lane that started it. */
interface Trunk extends Pick<Lane, 'batchWithin' | 'close'> {
  feed(signed: Signed): Loops
}

/** A group of parallel branches. It lasts from when a second branch opens until the last branch closes. */
interface Batch {
  id: number
  calls: Signed[]
}

let batchCount = 0

/** Reduces a batch to one call. A stuck agent's prompts grow, so only the batch's tool calls are used if it has any. */
function asOneCall(calls: Signed[]): Signed | undefined {
  const tools = calls.filter(({ call }) => call.kind === 'tool')
  const members = tools.length > 0 ? tools : calls
  const last = members.at(-1)
  if (!last) return undefined
  const name = [...new Set(members.map(({ call }) => call.name))].sort().join(' + ')
  const signatures = members.map(({ signature }) => signature)
  return { call: { ...last.call, name }, seq: last.seq, signature: signatures.sort().join() }
}

export function openLane(settings: LoopSettings, trunk?: Trunk): Lane {
  const detector = createLoopDetector(settings)
  const branches = new Set<Lane>()
  let batch: Batch | undefined
  /** Loops that were found when a batch ended. Only a call can report a loop, so they wait for the next call. */
  const waiting: Loop[] = []
  let latest: { signature: string; endedAt: number } | undefined

  const feed = (signed: Signed): Loops => [
    ...waiting.splice(0),
    detector(signed.call, signed.seq, signed.signature),
    ...(trunk?.feed(signed) ?? []),
  ]

  function feedFrom(branch: Lane, signed: Signed): Loops {
    if (!batch || !branches.has(branch)) return feed(signed)
    batch.calls.push({ ...signed, call: { ...signed.call, data: {} } })
    return waiting.splice(0)
  }

  function closeBranch(branch: Lane): void {
    branches.delete(branch)
    if (!batch || branches.size > 0) return
    const whole = asOneCall(batch.calls)
    batch = undefined
    if (whole) waiting.push(...feed(whole).filter((loop) => loop !== undefined))
  }

  const lane: Lane = {
    settings,
    detect(call, seq, startedAt = Infinity) {
      const signature = signatureOf(call)
      // A call that overlaps an identical call, such as a second sample of one prompt, is not a repetition.
      if (latest?.signature === signature && startedAt < latest.endedAt) return undefined
      latest = { signature, endedAt: performance.now() }
      const loops = feed({ call, seq, signature })
      const loop = longest(loops)
      return loop && { ...loop, isNew: loops.every((one) => one?.isNew ?? true) }
    },
    branch() {
      const branch: Lane = openLane(settings, {
        feed: (signed) => feedFrom(branch, signed),
        batchWithin: (root) => lane.batchWithin(root) ?? batch?.id,
        close: () => closeBranch(branch),
      })
      if (branches.add(branch).size > 1) batch ??= { id: ++batchCount, calls: [] }
      return branch
    },
    batchWithin: (root) => (root === lane ? undefined : trunk?.batchWithin(root)),
    close: () => trunk?.close(),
  }
  return lane
}

/** The lane for the tools that a model has asked for. Two or more tools form a batch, along with the calls inside them. */
export function laneForTools(lane: Lane, count: number): Lane {
  if (count < 2) return lane
  const id = ++batchCount
  return { ...lane, batchWithin: (root) => lane.batchWithin(root) ?? id }
}

/** The lane for calls inside a tool. They are not fed to the outer lane, where the tool's own line stands for them. */
export function laneInsideTool({ settings, batchWithin }: Lane): Lane {
  return openLane(settings, { feed: () => [], batchWithin, close() {} })
}
