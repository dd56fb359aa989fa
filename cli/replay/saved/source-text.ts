/**
 * Writes a replay as code that a person can read and edit.
 * Data from a device is always escaped, and never becomes code.
 */
import type { Step, Steps } from '../../../probes/core/replay/steps.ts'
import type { Symptom } from '../../../relay/model/base/replay-data.ts'
import { plain } from '../../../relay/plain.ts'

export interface SavedReplay {
  attempt: string
  title: string
  steps: Steps
  /** The first step that is part of the attempt. */
  firstCounted: number
  symptom: Symptom | undefined
  /** The phone froze while its page was loading. */
  freezesAtLoad: boolean
  /** The messages of the errors that count as the bug, if no symptom was named. */
  errors: string[]
  /** The errors and failed loads that the app had regardless of the bug. */
  knownMishaps: string[]
  /** Placeholders in the steps for the values from `--fill`. Each is the name of the environment variable to read. */
  variables: string[]
  origin: string
  isCommonJs: boolean
  /** The path of the kit, relative to the script. */
  kit: string
}

/** The fields of a step that are the arguments of its call, in their order. The others are its options. */
const ARGUMENTS = ['target', 'path', 'to', 'text', 'drafts', 'key', 'values', 'heightLeft', 'size']

function stringLiteral(text: string): string {
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (found) => ({ '\\"': '"', "'": "\\'" })[found] ?? found)
  return `'${plain(escaped)}'`
}

function literal(value: unknown, variables: string[] = []): string {
  if (typeof value === 'string')
    return variables.includes(value) ? `process.env.${value} ?? ''` : stringLiteral(value)
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, variables)).join(', ')}]`
  if (typeof value !== 'object' || value === null) return String(value)
  const fields = Object.entries(value).map(
    ([key, field]) => `${/^[a-z]+$/i.test(key) ? key : stringLiteral(key)}: ${literal(field, variables)}`,
  )
  return `{ ${fields.join(', ')} }`
}

function callOf({ do: method, ...fields }: Step, { variables }: SavedReplay): string {
  const entries = Object.entries(fields)
  const args = ARGUMENTS.flatMap((name) => entries.filter(([key]) => key === name).map(([, value]) => value))
  const options = Object.fromEntries(entries.filter(([key]) => !ARGUMENTS.includes(key)))
  return `await person.${method}(${[...args, options].map((value) => literal(value, variables)).join(', ')})`
}

function assertions({ symptom = {}, freezesAtLoad, errors }: SavedReplay): string[] {
  const { shows, lacks, freezes } = symptom
  if (shows !== undefined) return [`expect(await witness.showed(${literal(shows)})).toBe(false)`]
  if (lacks !== undefined) return [`expect(await witness.showed(${literal(lacks)})).toBe(true)`]
  if (freezes !== undefined)
    return [
      `expect(await witness.longestFreeze(${freezesAtLoad ? '{ whileLoading: true }' : ''})).toBeLessThan(${freezes})`,
    ]
  if (errors.length === 0)
    return [
      '// No symptom was named, so add what the person should have seen.',
      'expect(await witness.errors()).toEqual([])',
    ]
  return errors.map(
    (message) =>
      `expect(await witness.errors()).not.toContainEqual(expect.stringContaining(${literal(message)}))`,
  )
}

function body(saved: SavedReplay, address: string): string {
  const { steps, endAt } = saved.steps
  const calls = steps.map((step) => callOf(step, saved))
  if (saved.firstCounted > 0)
    calls.splice(
      saved.firstCounted,
      0,
      '',
      '// The steps so far came before the checkpoint.',
      'witness.forget()',
    )
  const rows = [
    `const { person, witness } = await restore(page, ${address})`,
    '',
    ...calls,
    `await person.settle({ at: ${endAt} })`,
    '',
    ...assertions(saved),
    '// An app that broke on the way would not show the bug either.',
    `expect(await witness.mishaps(${saved.knownMishaps.length > 0 ? literal({ except: saved.knownMishaps }) : ''})).toEqual([])`,
  ]
  return rows.map((row) => row && `  ${row}`).join('\n')
}

function heading({ attempt, variables }: SavedReplay, howToRun: string): string {
  const names = variables.join(', ')
  const sentences = [
    `What the person did in ${attempt}, on a copy of their phone. \`at\` is when, in ms from the first load.`,
    howToRun,
    names && `What --fill gave may be secret, and is read from the environment: ${names}.`,
  ]
  return sentences.flatMap((sentence) => (sentence ? `// ${sentence}` : [])).join('\n')
}

function importOf(names: string, path: string, { isCommonJs }: SavedReplay): string {
  return isCommonJs
    ? `const { ${names} } = require(${literal(path)})`
    : `import { ${names} } from ${literal(path)}`
}

export function playwrightTest(saved: SavedReplay): string {
  return `${heading(saved, 'It needs Playwright and the running app.')}
${importOf('expect, test', '@playwright/test', saved)}
${importOf('phone, restore', saved.kit, saved)}

test.use(phone)

test(${literal(saved.title)}, async ({ page, baseURL }) => {
${body(saved, `baseURL ?? ${literal(saved.origin)}`)}
})
`
}

export function browseScript(saved: SavedReplay): string {
  const exported = saved.isCommonJs ? 'exports.' : 'export const '
  return `${heading(saved, 'Run it with: tapline browse <this file>')}
${importOf('phone, restore', saved.kit, saved)}

${exported}contextOptions = phone
${exported}opensPage = true

${saved.isCommonJs ? 'exports.default =' : 'export default'} async ({ page, baseURL, expect }) => {
${body(saved, 'baseURL')}
}
`
}
