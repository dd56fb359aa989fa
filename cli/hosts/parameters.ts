import * as z from 'zod'

export interface Parameters {
  type: 'object'
  properties: Record<string, { [keyword: string]: string | string[] | { type: string } }>
  required?: string[]
}

/**
 * The JSON Schema of some of an operation's fields, each with its description. Bounds are left out: every byte
 * is paid for in each of the agent's turns, and the operation checks them anyway.
 */
export function parametersOf(
  { input }: { input: z.ZodObject },
  fields: Record<string, string>,
): Parameters['properties'] {
  const entries = Object.entries(fields).map(([name, description]) => {
    // A field that tidies what was typed has its type on the way out, and a list that is split on the way in.
    const schemas = (['output', 'input'] as const).map((io) =>
      z.toJSONSchema(input.shape[name], { io, unrepresentable: 'any' }),
    )
    const { type, enum: values } = schemas.find((schema) => schema.type) ?? {}
    return [
      name,
      {
        type,
        enum: values,
        items: type === 'array' ? { type: 'string' } : undefined,
        description: description || undefined,
      },
    ]
  })
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)))
}

export const CHECKPOINT_FIELDS = {
  phase: '',
  title: 'What to look for, in the person’s words',
  step: '',
  expect: 'Probes that should fire',
  expectAbsent: '',
  reason: 'Why this needs a person',
  url: 'A path to open first',
  reload: '',
  again: 'Repeat this attempt’s steps, after a reload',
  since: 'Also count this many past seconds',
  watch: 'Selectors whose box to record',
}

/** Only what the schema offers, since an operation may also take a path or a program. */
export function offered(
  args: Record<string, unknown>,
  properties: Parameters['properties'],
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(args).filter(
      ([name, value]) => Object.hasOwn(properties, name) && value !== null && value !== '',
    ),
  )
}
