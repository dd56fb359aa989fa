import type { CommandHandlers, Kernel } from './kernel.ts'
import type { Command, CommandRequest } from './wire.ts'

/** Returns a function that runs each new command once, and replies to it. */
export function answerCommands(
  kernel: Pick<Kernel, 'capture' | 'emit'>,
  run: (command: Command) => unknown,
): (commands: Command[]) => void {
  // The relay repeats a command in each view until it has the reply.
  const met = new Set<string>()

  function answer(command: Command): void {
    const { id, name } = command
    if (met.has(id)) return
    met.add(id)
    const reply = (result: unknown): void =>
      kernel.emit('card', name, kernel.capture(Object.assign({ id }, result)))
    new Promise((resolve) => resolve(run(command))).then(reply, (error) =>
      reply({ error: String(error?.message || error) }),
    )
  }

  return (commands) => commands.forEach(answer)
}

/** Throws if there is no handler: a newer relay may know commands that this probe does not. */
export function runCommand<Uses>(
  handlers: CommandHandlers<Uses> | undefined,
  command: CommandRequest,
  kernel: Uses,
): unknown {
  if (!handlers || Object.keys(handlers).indexOf(command.name) < 0)
    throw new Error(`This probe has no command called ${command.name}`)
  const handler = handlers[command.name] as (command: CommandRequest, kernel: Uses) => unknown
  return handler(command, kernel)
}

export function refuseIfPaused(kernel: Pick<Kernel, 'isPaused'>): void {
  if (kernel.isPaused()) throw new Error('The person has paused recording')
}

/** Returns a handler that loads the named module, and passes the command on to that module. */
export function fromModule(
  name: string,
): <Result>(command: CommandRequest, kernel: Kernel) => Promise<Result> {
  return <Result>(command: CommandRequest, kernel: Kernel) =>
    kernel.load(name).then(({ commands }) => runCommand(commands, command, kernel) as Result)
}
