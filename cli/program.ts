import { Command } from 'commander'
import { version } from '../package.json'
import { addAttemptCommands } from './commands/attempts.ts'
import { addCaseCommands } from './commands/case.ts'
import { addCheckpointCommands } from './commands/checkpoints.ts'
import { addDemoCommand } from './commands/demo.ts'
import { addDeviceCommands } from './commands/devices.ts'
import { addHostCommands } from './commands/hosts.ts'
import { addReadingCommands } from './commands/reading.ts'
import { addRecordingCommands } from './commands/recordings.ts'
import { addRelayCommands } from './commands/relay.ts'
import { addSourceCommands } from './commands/source.ts'

/** Only declares the commands. Each loads its own code when it runs, which keeps start-up quick. */
export function createProgram(): Command {
  const program = new Command('tapline')
    .description('Debug what only happens on someone’s phone.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError() {} })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
  addRelayCommands(program.commandsGroup('The relay:'))
  addDemoCommand(program)
  addCheckpointCommands(program.commandsGroup('Ask the person:'))
  addReadingCommands(program.commandsGroup('Read:'))
  addDeviceCommands(program.commandsGroup('Look at the phone:'))
  addAttemptCommands(program.commandsGroup('Try it yourself:'))
  addCaseCommands(program.commandsGroup('The case:'))
  addSourceCommands(program.commandsGroup('Add and remove probes:'))
  addRecordingCommands(program.commandsGroup('Recordings:'))
  addHostCommands(program.commandsGroup('Coding agents:'))
  return program.commandsGroup('Help:').helpCommand(true)
}
