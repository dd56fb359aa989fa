/** The Pi extension: `/debug`, `/trace-mode`, `/debug-stop`, a checkpoint tool and tools that read its record. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ownTriggers } from '../../../relay/model/verdict/next-step.ts'
import { checkpointCard } from '../../../relay/operations/await.ts'
import { checkpoint } from '../../../relay/operations/checkpoint.ts'
import { perform } from '../../../relay/operations/perform.ts'
import { requireSession } from '../../../relay/store/project.ts'
import { loadState } from '../../../relay/store/snapshot.ts'
import { renderReport } from '../../../relay/text/report.ts'
import { offered, parametersOf } from '../parameters.ts'
import { type Skill, skillFolder, withOwnCommand } from '../this-copy.ts'
import type { Context, Pi, ToolResult } from './api.ts'
import { askAndWait } from './dialog.ts'
import { registerReadingTools, rethrowWithRemedy } from './tools.ts'

const ENTRY = 'tapline:state'

/** Saved in Pi's session, so that it survives a resume and follows the branch. */
interface Mode {
  skill?: Skill
  task?: string
  autopilot?: boolean
}

export default function tapline(pi: Pi): void {
  let mode: Mode = {}

  function show({ ui }: Context): void {
    ui.setStatus(
      'tapline',
      mode.skill && `${mode.skill.replace('-mode', '')}${mode.autopilot ? ' · autopilot' : ''}`,
    )
  }

  function change(next: Mode, context: Context): void {
    mode = next
    pi.appendEntry(ENTRY, mode)
    show(context)
  }

  for (const event of ['session_start', 'session_tree'] as const) {
    pi.on(event, (_event, context) => {
      mode =
        (context.sessionManager.getBranch().findLast((entry) => entry.customType === ENTRY)?.data as
          | Mode
          | undefined) ?? {}
      show(context)
    })
  }
  pi.on(
    'before_agent_start',
    ({ systemPrompt }) =>
      mode.skill && { systemPrompt: `${systemPrompt}\n\n${instructions(mode.skill, mode)}` },
  )

  const commands = { debug: 'debug-mode', 'debug-mode': 'debug-mode', 'trace-mode': 'trace-mode' } as const
  for (const [name, skill] of Object.entries(commands)) {
    const isDebug = skill === 'debug-mode'
    pi.registerCommand(name, {
      description: isDebug
        ? 'Debug from runtime evidence, on a phone if need be, and prove the fix'
        : 'Find the responsible code by watching it run',
      async handler(args, context) {
        const task =
          args.trim() ||
          (context.hasUI &&
            (await context.ui.editor(isDebug ? 'Describe the bug' : 'What should be traced?'))?.trim())
        if (!task) return
        await context.waitForIdle()
        change({ skill, task }, context)
        pi.sendUserMessage(task)
      },
    })
  }
  pi.registerCommand('debug-stop', {
    description: 'Leave debug or trace mode',
    async handler(_args, context) {
      await context.waitForIdle()
      change({}, context)
      context.ui.notify(
        'Left. No fix is claimed, and nothing was removed: `tapline clean` and `tapline stop` do that.',
        'info',
      )
    },
  })

  const properties = parametersOf(checkpoint)
  async function execute(
    args: Record<string, unknown>,
    signal: AbortSignal | undefined,
    context: Context,
  ): Promise<ToolResult> {
    if (signal?.aborted)
      return { content: [{ type: 'text', text: 'Interrupted before anyone was asked.' }], details: {} }
    if (mode.autopilot && !args.reason && !args.id)
      return { content: [{ type: 'text', text: autopilotText(context) }], details: { result: 'autopilot' } }
    const { cwd } = context
    const opened = args.id
      ? { attempt: String(args.id), pairUrl: undefined }
      : await perform(checkpoint, offered(args, properties), { cwd })
    const attempt = await perform(checkpointCard, { id: opened.attempt }, { cwd })
    const report = await askAndWait(
      context,
      { attempt, pairUrl: opened.pairUrl, offersAutopilot: !mode.autopilot },
      signal,
    )
    if (report.result === 'autopilot') change({ ...mode, autopilot: true }, context)
    const { state, result, via } = report
    return {
      content: [{ type: 'text', text: renderReport(report) }],
      details: { attempt: attempt.id, state, result, via },
    }
  }
  pi.registerTool({
    name: 'tapline_checkpoint',
    label: 'Checkpoint',
    description:
      'Ask the person to try some steps, here and on any paired device at once, and return the answer with its evidence. Needs `tapline start`, with --no-tunnel unless a phone must reach the app. Give phase and title, or again. Pending is not an answer.',
    parameters: {
      type: 'object',
      properties: {
        ...properties,
        id: { type: 'string', description: 'Ask again about this pending checkpoint' },
      },
    },
    executionMode: 'sequential',
    execute: (_id, args, signal, _onUpdate, context) =>
      execute(args, signal, context).catch(rethrowWithRemedy),
  })
  registerReadingTools(pi)
}

function autopilotText({ cwd }: Context): string {
  const means = ownTriggers(loadState(requireSession({ cwd })))
  return `Autopilot is on, so the person was not asked. Verify it yourself with ${means}. For what only a person can judge, call this once more with a reason.`
}

function instructions(skill: Skill, { task, autopilot }: Mode): string {
  const folder = skillFolder(skill)
  return [
    withOwnCommand(readFileSync(join(folder, 'SKILL.md'), 'utf8').replace(/^---.*?\n---\s*/s, '')),
    `Its references are in ${folder}. Use the tapline_checkpoint tool in place of \`tapline checkpoint\` and \`tapline await\`.`,
    `The task: ${task}`,
    autopilot ? 'Autopilot is on.' : '',
  ].join('\n\n')
}
