import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { errorMessage, UsageError } from '../errors.ts'
import { decodeUtf8 } from '../ingest/body.ts'
import { projectRoot } from '../store/project.ts'
import type { TraceOptions } from './types.ts'

const CONFIG_FILE = 'tapline.config.json'

function atLeast(least: number, error = `use a whole number, ${least} or more`): z.ZodInt {
  return z.int({ error }).min(least, error)
}

const LOOP_CHOICES = 'use true, false or a number of repetitions, 2 or more'
const schema = z
  .strictObject({
    stopOnLoop: z.union([z.boolean(), atLeast(2, LOOP_CHOICES)], { error: LOOP_CHOICES }),
    maxLlmCalls: atLeast(0),
    maxToolCalls: atLeast(0),
    maxEvents: atLeast(0),
    maxTokens: atLeast(0),
    // The maximum is about the longest that a timer can run.
    maxDurationS: z
      .number({ error: 'use a number of seconds, above 0 and up to 2000000' })
      .positive()
      .max(2_000_000),
    loopRepetitions: atLeast(2),
    loopLength: atLeast(1).max(1000, 'use 1000 at most'),
    mask: z.boolean({ error: 'use true or false' }),
    maskKeys: z.array(z.string(), { error: 'use a list of keys' }),
  })
  .partial()

function variableOf(key: string): string {
  return `TAPLINE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`
}

/** Throws on a bad setting, because a mistyped limit must not be taken for no limit. */
export function checkSettings(
  given: unknown,
  where = (key: string): string => `the option ${key}`,
): TraceOptions {
  const parsed = schema.safeParse(given)
  if (parsed.success)
    return Object.fromEntries(Object.entries(parsed.data).filter(([, value]) => value !== undefined))
  const [issue] = parsed.error.issues
  const known = `The settings are ${Object.keys(schema.shape).join(', ')}.`
  const message =
    issue?.code === 'unrecognized_keys'
      ? `Tapline does not know ${where(String(issue.keys[0]))}. ${known}`
      : `Tapline cannot use ${where(String(issue?.path[0] ?? 'settings'))}: ${issue?.message}.`
  throw new UsageError('bad_setting', message, known)
}

function fromEnvironment(): TraceOptions {
  const entries = Object.keys(schema.shape).flatMap((key): [string, unknown][] => {
    const text = process.env[variableOf(key)]?.trim()
    if (!text) return []
    if (key === 'maskKeys') return [[key, text.split(',').map((item) => item.trim())]]
    const isSwitch = key === 'stopOnLoop' || key === 'mask'
    if (isSwitch && /^(true|yes|on|1)$/i.test(text)) return [[key, true]]
    return [[key, isSwitch && /^(false|no|off|0)$/i.test(text) ? false : Number(text)]]
  })
  return checkSettings(Object.fromEntries(entries), variableOf)
}

function fromProject(given: string | undefined): TraceOptions {
  let file: string | undefined
  let config: { agent?: unknown } | null
  try {
    const start = given ?? process.cwd()
    file = [start, projectRoot(start)].map((folder) => join(folder, CONFIG_FILE)).find(existsSync)
    if (!file) return {}
    config = JSON.parse(decodeUtf8(readFileSync(file), 'It').trim() || '{}')
  } catch (error) {
    // The working folder is gone, and so there is no project.
    if (!file) return {}
    throw new UsageError(
      'bad_setting',
      `Tapline cannot read ${file}: ${errorMessage(error)}`,
      'Save it as JSON in UTF-8.',
    )
  }
  const misplaced = Object.keys(config ?? {}).find((key) => key in schema.shape)
  if (misplaced)
    throw new UsageError('bad_setting', `In ${file}, ${misplaced} belongs under "agent".`, 'Move it there.')
  return checkSettings(config?.agent ?? {}, (key) => `agent.${key} in ${file}`)
}

/** `folder` is where to look for the project's file. The default is the working folder. */
export function readSettings(options: unknown, folder?: string): TraceOptions {
  return { ...fromProject(folder), ...fromEnvironment(), ...checkSettings(options) }
}
