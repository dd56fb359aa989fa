import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { localUrlOf, type OtherRelay } from '../control/relay-status.ts'
import { TaplineError } from '../errors.ts'
import { paragraph, plain } from '../plain.ts'
import { homes } from '../store/home.ts'
import { lockHolder } from '../store/lock.ts'
import { requireSession, type SessionQuery } from '../store/project.ts'
import { lockFile, type Recording, recordingIn } from '../store/recordings.ts'
import { readRun } from '../store/run-file.ts'

/**
 * Every running relay, in any project.
 * This reads files instead of calling them, as a call would keep an idle relay alive.
 */
export function runningRelays(): OtherRelay[] {
  return homes().flatMap((home) => {
    const folder = join(home, 'run')
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((id) => {
      const runFile = readRun({ home, id })
      const recording = runFile?.listening && recordingIn(home, id)
      if (!recording || lockHolder(lockFile(recording)) !== 'relay') return []
      const { conversations } = runFile.config
      return { session: id, root: recording.meta.root, localUrl: localUrlOf(runFile), conversations }
    })
  })
}

/** Names each relay, and says how `command` reaches it from here. */
export function otherRelaysText(relays: OtherRelay[], command: 'stop' | 'status' | 'restart'): string {
  return paragraph(
    ...relays.map(({ session, root, localUrl, conversations }) => {
      const what = conversations ? 'A relay that stores conversations' : 'A relay'
      const where = `${localUrl}${root ? `, for ${plain(root)}` : ''}`
      const run = (name: string): string => `\`tapline ${name} --session ${session}\``
      const other =
        command === 'stop' ? '' : `${run(command)} ${command === 'status' ? 'shows' : 'restarts'} it, and `
      return `${what} is running at ${where}. ${other}${run('stop')} stops it.`
    }),
  )
}

/** The same failure, with the relays that the caller may have meant. */
export function withOtherRelays(error: TaplineError, command: 'status' | 'restart'): TaplineError {
  const others = otherRelaysText(runningRelays(), command)
  return others ? new TaplineError(error.code, error.message, paragraph(error.hint, others)) : error
}

export function requireSessionFor(command: 'status' | 'restart', query: SessionQuery): Recording {
  try {
    return requireSession(query)
  } catch (error) {
    const isMissing = error instanceof TaplineError && /^(?:no|unknown)_session$/.test(error.code)
    throw isMissing ? withOtherRelays(error, command) : error
  }
}
