import { Command } from 'commander'
import { version } from '../package.json'
import { ATTEMPT_COMMANDS } from './commands/attempts.ts'
import { CASE_COMMANDS } from './commands/case.ts'
import { CHECKPOINT_COMMANDS } from './commands/checkpoints.ts'
import { DEVICE_COMMANDS } from './commands/devices.ts'
import { HOST_COMMANDS } from './commands/hosts.ts'
import { READING_COMMANDS } from './commands/reading.ts'
import { RECORDING_COMMANDS } from './commands/recordings.ts'
import { RELAY_COMMANDS } from './commands/relay.ts'
import { SOURCE_COMMANDS } from './commands/source.ts'
import { declareCommand } from './terminal/declare.ts'

const HELP_SECTIONS = {
  'The relay:': RELAY_COMMANDS,
  'Ask the person:': CHECKPOINT_COMMANDS,
  'Read:': READING_COMMANDS,
  'Look at the phone:': DEVICE_COMMANDS,
  'Try it yourself:': ATTEMPT_COMMANDS,
  'The case:': CASE_COMMANDS,
  'Add and remove probes:': SOURCE_COMMANDS,
  'Recordings:': RECORDING_COMMANDS,
  'Coding agents:': HOST_COMMANDS,
}

/**
 * Lists every command, but loads the flags and code only of the one that `args` names,
 * or of all if there are no `args`.
 */
export async function createProgram(args?: string[]): Promise<Command> {
  const program = new Command('tapline')
    .description('Debug what only happens on someone’s phone.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError() {} })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
  const typedNames = args?.filter((word) => word !== 'help' && !word.startsWith('-'))
  for (const [heading, specs] of Object.entries(HELP_SECTIONS)) {
    program.commandsGroup(heading)
    for (const spec of specs) await declareCommand(program, spec, typedNames)
  }
  return program.commandsGroup('Help:').helpCommand(true)
}
