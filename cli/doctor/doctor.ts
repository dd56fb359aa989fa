import { liveStatus } from '../../relay/control/relay-calls.ts'
import { parseTarget } from '../../relay/dev-server/target.ts'
import { EXIT } from '../../relay/operations/operation.ts'
import { paragraph, plain, plural } from '../../relay/plain.ts'
import { parseMapping } from '../../relay/proxy/mappings.ts'
import { findSession, type SessionQuery } from '../../relay/store/project.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { callerOf, type Flags } from '../terminal/command.ts'
import { printResult } from '../terminal/output.ts'
import type { Situation } from './check.ts'
import { type Report, runChecks } from './checks.ts'

export async function runDoctor(flags: Flags): Promise<void> {
  const { target } = flags
  const named = typeof target === 'string' ? { target: parseTarget(target) } : {}
  const checks = await runChecks({ ...(await findSituation(callerOf(flags))), ...named })
  const ok = checks.every(({ state }) => state !== 'fail')
  printResult({ ok, checks }, flags.json ? undefined : render(checks))
  process.exitCode = ok ? EXIT.done : EXIT.failed
}

async function findSituation(query: SessionQuery): Promise<Situation> {
  const session = findSession(query)
  const runFile = session && readRun(session)
  if (!session || !runFile)
    return { cwd: query.cwd, env: process.env, mapped: [], exposure: { mode: 'quick' } }

  const { config, listening, secrets } = runFile
  const { tunnel, refusals = [], devices = [] } = (await liveStatus(session).catch(() => undefined)) ?? {}
  return {
    cwd: query.cwd,
    env: process.env,
    target: config.app.target,
    mapped: config.app.map.map(parseMapping),
    exposure: config.exposure,
    logFile: session.logFile,
    isRelayLost: !tunnel,
    relay: tunnel &&
      listening && {
        devicePort: listening.devicePort,
        health: { path: `/__tapline/${secrets.report}/health`, nonce: listening.instance },
        tunnel,
        refusals,
        hasPhone: devices.some(({ state }) => state !== 'offline'),
      },
  }
}

function render(checks: Report): string {
  const width = Math.max(...checks.map(({ name }) => name.length))
  const row = (state: string, name: string, text: string) =>
    `${state.padEnd(4)}  ${name.padEnd(width)}  ${plain(text)}`
  const failed = checks.filter(({ state }) => state === 'fail').length
  return paragraph(
    ...checks.flatMap(({ name, state, message, hint }) => [
      row(state === 'fail' ? 'FAIL' : state, name, message),
      hint && row('', '', `→ ${hint}`),
    ]),
    failed > 0 ? `${plural(failed, 'check')} failed.` : 'No check failed.',
  )
}
