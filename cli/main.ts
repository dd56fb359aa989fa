import { CommanderError } from 'commander'
import { UsageError } from '../relay/errors.ts'
import { printFailure } from './output.ts'
import { createProgram } from './program.ts'

// A reader that has had enough, such as `head`, is no failure.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', () => process.exit(process.exitCode))

const args = process.argv.slice(2)
const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args

createProgram()
  .parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' })
  .catch(fail)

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
