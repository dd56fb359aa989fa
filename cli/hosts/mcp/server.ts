import { readFileSync } from 'node:fs'
import {
  type CallToolResult,
  type InputRequiredResult,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { version } from '../../../package.json'
import { problemOf, UsageError } from '../../../relay/errors.ts'
import { plain } from '../../../relay/plain.ts'
import { offered } from '../parameters.ts'
import { ownCommandText } from '../this-copy.ts'
import { requireConsent } from './consent.ts'
import { chooseProject, hostProject } from './project.ts'
import { type Reply, TOOLS, type Tool } from './tools.ts'
import { withToolNames } from './wording.ts'

const PROGRESS_MS = 5000

/** A hint that is left out counts as true, and Codex asks before each call that is destructive or open-world. */
const ANNOTATIONS = {
  reads: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  local: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  internet: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
}

interface ServerOptions {
  /** The host runs the server in a folder of its own, so the project must be named. */
  askProject?: boolean
  session?: string
}

export function serveMcp({ askProject, session }: ServerOptions): void {
  /** Once a call names the project, later calls use that project too. */
  let project = askProject ? undefined : hostProject()

  async function call(
    name: string,
    { project: given, ...args }: Record<string, unknown>,
    server: Server,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { mcpReq } = context
    const progressToken = mcpReq._meta?.progressToken
    let count = 0
    let latest = 'Working…'
    const progress = (message = latest): void => {
      latest = message
      if (progressToken === undefined) return
      mcpReq
        .notify({ method: 'notifications/progress', params: { progressToken, progress: ++count, message } })
        .catch(() => {})
    }
    if (name === 'await') progress('Waiting for the person…')
    const timer = setInterval(progress, PROGRESS_MS)
    try {
      const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined
      if (!tool)
        throw new UsageError(
          'unknown_tool',
          `There is no tool ${name}.`,
          `Use one of: ${Object.keys(TOOLS).join(', ')}.`,
        )
      const input = checkedArguments(name, tool, args)
      project = chooseProject(given, project)
      const question = await tool.question?.(input)
      const request = question && requireConsent(question, server, context)
      if (request) return request
      return resultOf(
        await tool.call(input, {
          cwd: project,
          session,
          signal: mcpReq.signal,
          progress,
        }),
      )
    } catch (error) {
      const { message, hint } = problemOf(error)
      const remedy = hint?.endsWith('--help`.') ? 'See this tool’s schema.' : hint
      return resultOf({ text: `Error: ${plain(message)}\n${remedy}`, isError: true })
    } finally {
      clearInterval(timer)
    }
  }

  const instructions = `Debug from one recorded reproduction: start, checkpoint, await, read its calls, screen and storage, replay, fix, replay, checkpoint again, verdict. If the bug needs no phone, use observe or browse, which need no start, or start with tunnel: false. Where a reply says "tapline X", call the tool X, with each --some-flag as the argument someFlag. Run observe, browse, replay, snippet, inject and clean in your shell, as: ${ownCommandText()} <command>. ${project ? `If it is not ${project}, pass` : 'Pass'} the project’s absolute path as "project".`
  serveStdio(() => {
    const server = new Server({ name: 'tapline', version }, { capabilities: { tools: {} }, instructions })
    server.setRequestHandler('tools/list', () => ({
      tools: Object.entries(TOOLS).map(([name, { description, properties, required, effect }]) => ({
        name,
        description,
        inputSchema: {
          type: 'object' as const,
          properties: { ...properties, project: { type: 'string' } },
          required,
        },
        annotations: ANNOTATIONS[effect],
      })),
    }))
    server.setRequestHandler('tools/call', ({ params }, context) =>
      call(params.name, params.arguments ?? {}, server, context),
    )
    return server
  })
  // Exit with the host, even during a wait. The relay keeps running, so a checkpoint survives a restart of the agent.
  process.stdin.once('end', () => setTimeout(() => process.exit(), 1000).unref())
}

/** Refuses unknown arguments, because a misspelt `tunnel: false` must not open a tunnel. */
function checkedArguments(
  name: string,
  { properties }: Tool,
  args: Record<string, unknown>,
): Record<string, unknown> {
  const unknown = Object.keys(args).filter((key) => !Object.hasOwn(properties, key) && args[key] !== null)
  if (unknown.length === 0) return offered(args, properties)
  throw new UsageError(
    'unknown_argument',
    `${name} does not take ${unknown.join(', ')}, so nothing was done.`,
    `It takes: ${[...Object.keys(properties), 'project'].join(', ')}. The shell’s command may have more.`,
  )
}

function resultOf({ text, imageFile, isError }: Reply): CallToolResult {
  const content: CallToolResult['content'] = [{ type: 'text', text: withToolNames(text) }]
  if (imageFile)
    content.push({
      type: 'image',
      data: readFileSync(imageFile, 'base64'),
      mimeType: imageFile.endsWith('.png') ? 'image/png' : 'image/jpeg',
    })
  return { content, isError }
}
