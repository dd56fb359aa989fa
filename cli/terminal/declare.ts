import { type Command, Option } from 'commander'
import { kebabCase } from '../../relay/control/call.ts'
import { describedFields, type Field } from '../../relay/operations/fields.ts'
import type { Operation } from '../../relay/operations/operation.ts'
import { type Flags, runOperation } from './command.ts'
import { undoPathConversion } from './git-bash.ts'

interface Described {
  /** The command's name and arguments, each named after the field that it fills: `answer <id> <result>`. */
  usage: string
  /** What the help shows after the name, where the arguments do not say enough. */
  synopsis?: string
  summary: string
}

interface Runnable extends Described {
  example: string
  /** Flags that mean something only at a terminal, such as `--no-open`. */
  options?: Option[]
  /** The command takes more arguments than `usage` names, and gets the extra ones as `rest`. */
  takesRest?: boolean
}

/** A command whose flags are generated from its operation's fields. */
interface OperationCommand extends Runnable {
  operation(): Promise<Operation>
  /** For a command that does more than perform the operation and print its result. */
  run?(flags: Flags, operation: Operation): Promise<unknown>
}

interface PlainCommand extends Runnable {
  run(flags: Flags): Promise<unknown>
}

interface CommandGroup extends Described {
  commands: CommandSpec[]
}

export type CommandSpec = OperationCommand | PlainCommand | CommandGroup

/**
 * Adds a command to `parent`. Loading code is most of a small command's time, so an operation is loaded only if
 * `typedNames` names its command. Without `typedNames`, every operation is loaded.
 */
export async function declareCommand(
  parent: Command,
  spec: CommandSpec,
  typedNames?: string[],
): Promise<void> {
  const command = parent.command(spec.usage).description(spec.summary)
  if (spec.synopsis) command.usage(spec.synopsis)
  const isTyped = !typedNames || typedNames[0] === command.name()
  if ('commands' in spec) {
    const rest = isTyped ? typedNames?.slice(1) : []
    for (const child of spec.commands) await declareCommand(command, child, rest)
    return
  }
  if (!isTyped) return
  if ('operation' in spec) {
    const operation = await spec.operation()
    for (const field of describedFields(operation.input)) addField(command, field)
    command.action(async () => void (await (spec.run ?? performAndPrint)(flagsOf(command, spec), operation)))
  } else command.action(async () => void (await spec.run(flagsOf(command, spec))))
  if (spec.takesRest) command.allowExcessArguments()
  for (const option of spec.options ?? []) command.addOption(option)
  command
    .option('--session <name>', 'use this session and not the project’s current one')
    .option('--json', 'print JSON')
    .addHelpText('after', `\nExample:\n  ${spec.example}`)
}

function performAndPrint(flags: Flags, operation: Operation): Promise<unknown> {
  return runOperation(operation, flags)
}

function flagsOf(command: Command, { takesRest }: Runnable): Flags {
  const typed = command.registeredArguments.map((argument, index) => [
    argument.name(),
    command.processedArgs[index],
  ])
  const rest = command.args.slice(command.registeredArguments.length)
  return undoPathConversion({ ...command.opts(), ...Object.fromEntries(typed), ...(takesRest && { rest }) })
}

function addField(
  command: Command,
  { name, help, note, value, off, short, env, isList, isArgument }: Field,
): void {
  if (isArgument) {
    const argument = command.registeredArguments.find((one) => one.name() === name)
    if (argument) argument.description = help
    return
  }
  const long = kebabCase(name)
  const term = [short && `-${short},`, `--${long}`, value].filter(Boolean).join(' ')
  const notes = [isList && 'repeatable', note].filter(Boolean).join('; ')
  const option = new Option(term, notes ? `${help} (${notes})` : help)
  if (isList) option.argParser(repeated)
  if (env) option.env(env)
  command.addOption(option)
  if (off) command.option(`--no-${long}`, off)
}

/** For a flag that may be given more than once. */
function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}
