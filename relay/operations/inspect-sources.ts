import { requireLive, type WriteContext } from '../control/call.ts'
import type { InspectReply } from '../model/inspection.ts'
import { createProject } from '../sources/files.ts'
import { framesOfFunctions } from '../sources/function-frames.ts'
import { placeOfRule } from '../sources/rule-lines.ts'
import { readRun } from '../store/run-file.ts'

/** Gives each rule and listener a `source` if one can be found, and removes the fields that served to find it. */
export async function addSources(reply: InspectReply, at: number, context: WriteContext): Promise<void> {
  const { elements, scripts = [], loadedMsAgo = 0 } = reply
  const { recording } = context
  const project = createProject(recording.meta.root ?? process.cwd())
  for (const rule of elements.flatMap(({ rules = [] }) => rules)) {
    rule.source = await placeOfRule(rule, project)
    rule.occurrence = undefined
  }

  const listeners = elements.flatMap((element) => element.listeners ?? [])
  const texts = listeners.flatMap(({ stack, text }) => (stack || !text ? [] : text))
  const target = readRun(recording)?.config.app.target
  const frames = target && texts.length > 0 ? await framesOfFunctions(texts, scripts, target) : undefined
  const { locate } = requireLive(context)
  await Promise.all(
    listeners.map(async (listener) => {
      const stack = listener.stack ?? frames?.get(listener.text)
      const { loc } = stack ? await locate({ stack, at, loadedAt: at - loadedMsAgo, detail: false }) : {}
      listener.source = loc && { file: loc.file, line: loc.line }
      listener.stack = undefined
    }),
  )
}
