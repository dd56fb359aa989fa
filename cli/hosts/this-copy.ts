import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { builtPath } from '../../relay/assets.ts'
import { shellWords } from '../../relay/model/triggers.ts'

/** The command that runs this installed copy of Tapline, from any folder and with any PATH. */
export function ownCommand(): [node: string, cli: string] {
  return [process.execPath, realpathSync(builtPath('tapline.cjs'))]
}

export function ownCommandText(): string {
  const words = ownCommand()
  // PowerShell and cmd disagree on how to run a program whose path is quoted.
  return process.platform === 'win32' ? `node "${words[1]}"` : shellWords(words)
}

export const SKILLS = ['debug-mode', 'trace-mode'] as const
export type Skill = (typeof SKILLS)[number]

export function skillFolder(skill: Skill): string {
  return join(builtPath('../skills'), skill)
}

/** Rewrites the line of a skill that says how to run Tapline, so that it names this copy. */
export function withOwnCommand(skillText: string): string {
  const line = `Wherever this skill says \`tapline\`, run: ${ownCommandText()}`
  return skillText.replace(/<!-- command -->.*?<!-- \/command -->/s, () => line)
}
