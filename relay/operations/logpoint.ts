import { readFileSync, realpathSync } from 'node:fs'
import { isAbsolute, join, posix, relative, resolve } from 'node:path'
import * as z from 'zod'
import { callWriter } from '../control/call-writer.ts'
import { changeLogPoints } from '../control/log-points.ts'
import { UsageError } from '../errors.ts'
import { checkExpression } from '../instrument/expressions.ts'
import { followLine, lineHashesOf } from '../instrument/follow-line.ts'
import { LOST_LINE } from '../instrument/log-points.ts'
import type { KnownLogPoint } from '../model/log-points.ts'
import { stepAfterLogPoint } from '../model/verdict/next-step.ts'
import { clip, listed, paragraph, plain, words } from '../plain.ts'
import { linesWithCode } from '../project/lines-with-code.ts'
import { ensureSession, projectRoot, requireSession } from '../store/project.ts'
import { loadState } from '../store/snapshot.ts'
import { nextLine } from '../text/next-line.ts'
import { argument, flag, toggle } from './fields.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

const MAX_EXPRESSIONS = 12

function readSource(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '')
  } catch {
    return undefined
  }
}

function findLine(place: string, cwd: string): { file: string; line: number; source: string } {
  const refuse = (message: string, hint: string): UsageError => new UsageError('bad_logpoint', message, hint)
  const [, typed, number] = /^(.+?):(\d+)(?::\d+)?$/.exec(place) ?? []
  if (!typed)
    throw refuse(`${plain(place)} names no line.`, 'Give a file and a line, such as src/cart.ts:40.')
  const root = projectRoot(cwd)
  const path = [resolve(cwd, typed), resolve(root, typed)].find((one) => readSource(one) !== undefined)
  const source = path && readSource(path)
  if (!path || source === undefined)
    throw refuse(
      `There is no file ${plain(typed)}.`,
      'Give its path from this folder, or from the project’s root.',
    )
  const file = relative(root, realpathSync.native(path)).replaceAll('\\', '/')
  if (file.startsWith('../') || isAbsolute(file) || file.split('/').includes('node_modules'))
    throw refuse(`${plain(file)} is not the project’s own code.`, 'Log the values where your code calls it.')

  const line = Number(number)
  const lines = linesWithCode(file, source)
  if (!lines)
    throw refuse(
      `${plain(file)} is not JavaScript or TypeScript that parses.`,
      'A log point goes into code that runs in the page. Elsewhere, use `tapline snippet`.',
    )
  if (lines.has(line)) return { file, line, source }
  const [nearest] = [...lines].sort((a, b) => Math.abs(a - line - 0.1) - Math.abs(b - line - 0.1))
  throw refuse(
    `No code starts on line ${line} of ${plain(file)}.`,
    nearest ? `The nearest is line ${nearest}.` : 'Choose another file.',
  )
}

function defaultName(file: string, line: number): string {
  return `${posix.basename(file)}:${line}`
}

function whenItLogs(name: string, file: string, line: number): string {
  if (name !== defaultName(file, line)) return `${plain(name)} logs just before ${plain(file)}:${line} runs`
  const ofFile = file.includes('/') ? ` of ${plain(file)}` : ''
  return `The log point ${plain(name)} logs just before that line${ofFile} runs`
}

export const addLogPoint = callerOperation({
  name: 'logpoint add',
  input: z.object({
    place: argument('a file and a line, such as src/cart.ts:40', text(2000)),
    expressions: argument(
      'what to log just before that line runs',
      z.array(text(500)).max(MAX_EXPRESSIONS).default([]),
    ),
    name: flag('<name>', 'the name of its probe events', text(100).optional(), {
      note: 'default: the file and line',
    }),
    when: flag('<expression>', 'log only when this is true', text(500).optional()),
    hypothesis: flag('<id>', 'the hypothesis that it tests', text(40).optional()),
  }),
  async run({ place, name: given, ...rest }, caller) {
    for (const expression of [...rest.expressions, rest.when ?? []].flat()) checkExpression(expression)
    const { file, line, source } = findLine(place, caller.cwd)
    const name = given ?? defaultName(file, line)
    const add = { ...rest, name, file, line, lineHashes: lineHashesOf(source) }
    const recording = await ensureSession(caller)
    const { warning } = await callWriter(recording, changeLogPoints, { add })
    const state = loadState(recording)
    // In a light session the warning says what to do.
    return {
      name,
      loc: { file, line },
      warning,
      next: state.light ? undefined : stepAfterLogPoint(state, name),
    }
  },
  render: ({ name, loc, warning, next }) =>
    paragraph(
      `${whenItLogs(name, loc.file, loc.line)}, from the page’s next load. No file was changed.`,
      warning && `Warning: ${warning}`,
      nextLine(next),
    ),
})

function describePoint(root: string, point: KnownLogPoint) {
  const { name, file, expressions, when, hypothesis, isPlaced, placedIn, whyUnplaced } = point
  const source = readSource(join(root, file))
  const line = source === undefined ? undefined : followLine(point.lineHashes, point.line, source)
  const why = line ? whyUnplaced : LOST_LINE
  const ifFound = isPlaced || placedIn ? 'placed' : 'waiting'
  const state = why ? 'lost' : ifFound
  return { name, loc: { file, line: line ?? point.line }, expressions, when, hypothesis, state, why }
}

export const listLogPoints = callerOperation({
  name: 'logpoint list',
  input: z.object({}),
  run(_input, caller) {
    const recording = requireSession(caller)
    const { logPoints = [] } = loadState(recording)
    return { logpoints: logPoints.map((point) => describePoint(recording.meta.root ?? caller.cwd, point)) }
  },
  render: ({ logpoints }) =>
    paragraph(
      ...logpoints.map(({ name, loc, expressions, when, state, why }) =>
        words(
          clip(
            `${name}  ${loc.file}:${loc.line}  ${expressions.join(', ')}${when ? ` when ${when}` : ''}`,
            110,
          ),
          state === 'waiting' && ' (no page has fetched it yet)',
          why && ` (LOST: ${why})`,
        ),
      ),
    ) || 'There are no log points. Add one with `tapline logpoint add <file:line> <expression…>`.',
})

export const removeLogPoint = callerOperation({
  name: 'logpoint remove',
  input: z.object({ name: argument('its name', text(100).optional()), all: toggle('remove every one') }),
  async run({ name, all }, caller) {
    const recording = requireSession(caller)
    const names = (loadState(recording).logPoints ?? []).map((point) => point.name)
    if (all ? name : !names.includes(name ?? '')) {
      throw new UsageError(
        'bad_logpoint',
        name && !all ? `There is no log point ${plain(name)}.` : 'Give one name, or --all.',
        names.length > 0 ? `The log points are ${plain(listed(names))}.` : 'There are no log points.',
      )
    }
    const removed = name ? [name] : names
    await callWriter(recording, changeLogPoints, { remove: removed })
    return { removed }
  },
  render: ({ removed }) =>
    removed.length > 0
      ? `Removed ${plain(listed(removed))}. An open page logs until its next load.`
      : 'There were no log points.',
})
