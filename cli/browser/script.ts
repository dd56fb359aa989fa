import { statSync } from 'node:fs'
import { register } from 'node:module'
import { pathToFileURL } from 'node:url'
import { stripVTControlCharacters } from 'node:util'
import type { BrowserContext, BrowserContextOptions, Page } from '@playwright/test'
import type { Phase } from '../../probes/core/wire.ts'
import { builtPath } from '../../relay/assets.ts'
import { errorMessage, UsageError } from '../../relay/errors.ts'
import type { Answer } from '../../relay/model/base/attempt-data.ts'
import { resultFor } from '../attempt/own-attempt.ts'
import type { PlaywrightModule } from './load-playwright.ts'

export interface Script {
  run(tools: {
    page: Page
    context: BrowserContext
    baseURL: string
    expect: PlaywrightModule['expect']
  }): unknown
  contextOptions?: BrowserContextOptions
  /** The script opens the app itself. Otherwise Tapline opens the app before it runs the script. */
  opensPage?: boolean
}

const SHAPE = 'Write it as: export default async ({ page, context, expect }) => { … }'

export function checkScriptFile(file: string): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new UsageError('no_script', `There is no script at ${file}.`, SHAPE)
}

/** If the script cannot be loaded, its `run` rejects with that error, so that the attempt records the reason. */
export async function importScript(file: string): Promise<Script> {
  if (/\.m?ts$/.test(file)) register(pathToFileURL(builtPath('typescript-hooks.js')))
  try {
    const imported = await import(pathToFileURL(file).href)
    // A CommonJS module's exports arrive as the default export.
    const {
      default: run,
      contextOptions,
      opensPage,
    } = imported.default?.default ? imported.default : imported
    if (typeof run === 'function') return { run, contextOptions, opensPage }
    throw new Error(`The script has no default export that is a function. ${SHAPE}`)
  } catch (error) {
    return { run: () => Promise.reject(error), opensPage: true }
  }
}

/** Only a failed assertion means that the bug is there. A missing button or a time-out may be the script's fault. */
function isAssertion(error: unknown): boolean {
  const { matcherResult, name, message } = (error ?? {}) as {
    matcherResult?: unknown
    name?: string
    message?: string
  }
  return (
    matcherResult !== undefined ||
    name === 'AssertionError' ||
    /^(Error: )?expect\(|\n\nexpect\(/.test(stripVTControlCharacters(message ?? ''))
  )
}

/** An error's main message, without Playwright's colours and call log. */
export function gistOf(error: unknown): string {
  const [gist = ''] = stripVTControlCharacters(errorMessage(error)).split('Call log:')
  return gist.replace(/\s+/g, ' ').trim().slice(0, 400)
}

/** Turns the outcome of a script or test into an attempt's answer. */
export function scriptAnswer(phase: Phase, thrown: { error: unknown } | undefined): Omit<Answer, 'via'> {
  if (!thrown) return { result: resultFor(phase, phase === 'capture') }
  const note = gistOf(thrown.error)
  return { result: isAssertion(thrown.error) ? resultFor(phase, true) : 'inconclusive', note }
}
