import { once } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import spawn from 'cross-spawn'
import { errorCode } from '../../relay/errors.ts'
import type { SentDraft } from '../../relay/model/line.ts'
import type { OwnAttempt } from '../attempt/own-attempt.ts'
import { createLineSplitter, createOutputKeeper, createProbeJoiner, probeIn } from '../process/output.ts'
import { killTree } from '../process/process-tree.ts'
import { createFailureMarks } from './failure-marks.ts'

export interface RunOptions {
  command: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  timeoutMs: number
  signal: AbortSignal
  /** Where the command's output is streamed to. */
  echo: { stdout: Writable; stderr: Writable }
}

export interface RunResult {
  exitCode: number | null
  signal: string | null
  /** Set if Tapline stopped the command, which then has no result. */
  stopped?: 'timeout' | 'interrupted'
  startError?: string
  output: SentDraft[]
  failureMarks: string
}

/** A server that the command left running may hold its pipes for ever. */
const QUIET_AFTER_EXIT_MS = 500
const MAX_AFTER_EXIT_MS = 5000

export async function runOnce(
  attempt: OwnAttempt,
  { command, cwd, env, timeoutMs, signal, echo }: RunOptions,
): Promise<RunResult> {
  const [program = '', ...args] = command
  // The command runs in its own process group, where it cannot read from the terminal.
  const stdin = process.stdin.isTTY ? 'ignore' : 'inherit'
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: [stdin, 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
  })
  const keeper = createOutputKeeper(attempt.masker)
  const failureMarks = createFailureMarks()
  let stopped: RunResult['stopped']
  const stop = (why: typeof stopped): void => {
    stopped ??= why
    if (child.pid) killTree(child.pid)
  }
  const interrupt = (): void => stop('interrupted')
  const timer = setTimeout(stop, timeoutMs, 'timeout')
  signal.addEventListener('abort', interrupt)
  process.once('exit', interrupt)
  let busy = 0
  let readAt = performance.now()

  async function read(name: 'stdout' | 'stderr', stream: Readable | null): Promise<void> {
    const decoder = new StringDecoder('utf8')
    const probes: SentDraft[] = []
    const joiner = createProbeJoiner((line) => {
      const probe = probeIn(line, attempt.masker, attempt.limits.nesting)
      if (probe) probes.push(probe)
      else {
        keeper.add(name, line)
        failureMarks.add(line)
      }
    })
    const lines = createLineSplitter(joiner.add)
    let isMidLine = false
    try {
      for await (const chunk of stream ?? []) {
        busy++
        isMidLine = chunk.at(-1) !== 10
        lines.write(decoder.write(chunk))
        // Waiting for both writes applies back-pressure to the command, so no output piles up here.
        const isRecording = attempt.journal.append(probes.splice(0)).length > 0
        await Promise.all([
          // The callback runs on failure too, as when a reader such as `head` has exited.
          new Promise((resolve) => echo[name].write(chunk, resolve)),
          isRecording && attempt.flush(),
        ])
        busy--
        readAt = performance.now()
      }
    } catch {
      // The timer below destroyed the pipe.
    }
    // End the line, so that Tapline's next output starts on a new one.
    if (isMidLine) echo[name].write('\n')
    lines.end()
    joiner.end()
    attempt.journal.append(probes)
  }

  const reading = Promise.all([read('stdout', child.stdout), read('stderr', child.stderr)])
  const ending = await once(child, 'exit').then(
    ([exitCode, signal]) => ({ exitCode, signal }),
    (error) => ({ exitCode: null, signal: null, startError: errorCode(error) }),
  )
  clearTimeout(timer)
  signal.removeEventListener('abort', interrupt)
  process.off('exit', interrupt)

  const exitedAt = performance.now()
  const watch = setInterval(() => {
    const now = performance.now()
    const isQuiet = busy === 0 && now - Math.max(readAt, exitedAt) > QUIET_AFTER_EXIT_MS
    if (isQuiet || (busy === 0 && now - exitedAt > MAX_AFTER_EXIT_MS))
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy()
  }, 50)
  await reading
  clearInterval(watch)
  return { ...ending, stopped, output: keeper.lines(), failureMarks: failureMarks.text() }
}
