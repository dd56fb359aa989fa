import { CommanderError } from 'commander'
import { UsageError } from '../relay/errors.ts'
import { createProgram } from './program.ts'
import { printFailure } from './terminal/output.ts'

// It is no failure if a reader such as `head` closes the pipe.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', () => process.exit(process.exitCode))

const args = commandFirst(process.argv.slice(2))
const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args

createProgram(args)
  .then((program) => program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' }))
  .catch(fail)

/** Moves a leading `--json` or `--session` after the command. Every command takes them, so people also type them first. */
function commandFirst(typed: string[]): string[] {
  let count = 0
  while (/^--(json$|session(=|$))/.test(typed[count] ?? '')) count += typed[count] === '--session' ? 2 : 1
  const rest = typed.slice(count)
  return rest.toSpliced(rest.includes('--') ? rest.indexOf('--') : rest.length, 0, ...typed.slice(0, count))
}

function fail(error: unknown): void {
  if (!(error instanceof CommanderError)) printFailure(error, ownArgs.includes('--json'))
  else if (error.exitCode !== 0) {
    const isBareGroup = error.code === 'commander.help'
    const message = isBareGroup
      ? 'A subcommand is needed.'
      : error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase())
    const command = error.code === 'commander.unknownCommand' || args[0]?.startsWith('-') ? '' : `${args[0]} `
    printFailure(
      new UsageError('usage', message.replace('\n', ' '), `See \`tapline ${command}--help\`.`),
      ownArgs.includes('--json'),
    )
  }
}
