/**
 * The CLI's version of `start`, which can also run a command and tail a log. MCP may do neither, because it runs
 * outside the agent's sandbox.
 */
import { accessSync, constants, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod'
import type { Target } from '../../relay/config.ts'
import { callWriter } from '../../relay/control/call-writer.ts'
import {
  type Assignment,
  assignmentFile,
  currentAssignment,
  endCompanions,
} from '../../relay/control/companions.ts'
import { launchCompanion } from '../../relay/control/launch.ts'
import { configure } from '../../relay/control/relay-calls.ts'
import { errorCode, TaplineError, UsageError } from '../../relay/errors.ts'
import type { OutputSource } from '../../relay/model/kinds/server.ts'
import { argument, flag } from '../../relay/operations/fields.ts'
import { text } from '../../relay/operations/inputs.ts'
import { type Caller, callerOperation } from '../../relay/operations/operation.ts'
import { start, startSession } from '../../relay/operations/start.ts'
import { startInput } from '../../relay/operations/start-config.ts'
import { writeAtomically } from '../../relay/store/files.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { readRun } from '../../relay/store/run-file.ts'

const input = startInput.extend({
  command: argument('after --, the command that runs the dev server', z.array(z.string()).optional()),
  log: flag('<file>', 'follow the server’s log', z.array(text(2000)).optional()),
})

export const startWithServer = callerOperation({
  ...start,
  input,
  run(given, caller) {
    const logs = (given.log ?? []).map((typed) => checkLog(resolve(caller.cwd, typed)))
    const common = { cwd: caller.cwd, waitSeconds: given.timeout }
    return startSession(given, caller, async (recording) => {
      if (logs.length > 0) await follow(recording, { ...common, logs })
      if (given.command?.length)
        await run(recording, { ...common, command: given.command }, !!given.target, caller)
    })
  },
})

function checkLog(path: string): string {
  let problem = 'is not a file'
  try {
    accessSync(path, constants.R_OK)
    if (statSync(path).isFile()) return path
  } catch (error) {
    problem = errorCode(error) === 'ENOENT' ? 'does not exist' : 'cannot be read'
  }
  throw new UsageError(
    'bad_log',
    `The log ${path} ${problem}.`,
    'Give --log the file that the server writes. If the server has yet to make it, create it empty first.',
  )
}

async function assign(recording: Recording, source: OutputSource, assignment: Assignment): Promise<unknown> {
  await endCompanions(recording, [source])
  writeAtomically(assignmentFile(recording, source), JSON.stringify(assignment))
  let interrupt = (): void => {}
  const interrupted = new Promise((_resolve, reject) => {
    interrupt = () =>
      reject(
        new TaplineError(
          'interrupted',
          'The start was interrupted, and the dev server is stopped.',
          'Run it again when you are ready.',
        ),
      )
  })
  process.once('SIGINT', interrupt)
  try {
    return await Promise.race([launchCompanion(recording, source), interrupted])
  } catch (error) {
    await endCompanions(recording, [source])
    throw error
  } finally {
    process.off('SIGINT', interrupt)
  }
}

async function follow(recording: Recording, wanted: Assignment & { logs: string[] }): Promise<void> {
  const followed = currentAssignment(recording, 'logs')?.logs ?? []
  const logs = [...new Set([...followed, ...wanted.logs])]
  if (logs.length > followed.length) await assign(recording, 'logs', { ...wanted, logs })
}

async function run(
  recording: Recording,
  wanted: Assignment,
  hasTarget: boolean,
  caller: Caller,
): Promise<void> {
  const running = currentAssignment(recording, 'command')
  if (running?.cwd === wanted.cwd && isDeepStrictEqual(running.command, wanted.command)) return
  const app = readRun(recording)?.config.app
  caller.progress?.('Starting the dev server…')
  const found = await assign(recording, 'command', {
    ...wanted,
    target: hasTarget ? app?.target : undefined,
  }).catch(async (error) => {
    // The previous server was stopped for this one. A mistyped command must not leave the phone with no server.
    if (running && errorCode(error) !== 'interrupted') await runAgain(recording, running, caller)
    throw error
  })
  await adopt(recording, found)
}

async function runAgain(recording: Recording, earlier: Assignment, caller: Caller): Promise<void> {
  try {
    await adopt(recording, await assign(recording, 'command', earlier))
    caller.progress?.('The earlier dev server is running again.')
  } catch {
    caller.progress?.('The earlier dev server could not be started again.')
  }
}

/** Points the proxy at the address that the server printed, if one was found. */
async function adopt(recording: Recording, found: unknown): Promise<void> {
  const app = readRun(recording)?.config.app
  if (found && app) await callWriter(recording, configure, { ...app, target: found as Target })
}
