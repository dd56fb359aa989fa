import * as z from 'zod'
import { describedFields, type Field } from '../../relay/operations/fields.ts'

export interface Parameters {
  type: 'object'
  properties: Record<string, { [keyword: string]: string | string[] | { type: string } }>
  required?: string[]
}

/**
 * The JSON Schema of an operation's fields, or of those in `only`. Bounds are left out, because the schema costs tokens
 * in each of the agent's turns, and the operation checks them anyway.
 */
export function parametersOf<Input extends z.ZodObject>(
  { input }: { input: Input },
  only?: (keyof Input['shape'])[],
): Parameters['properties'] {
  const fields = describedFields(input).filter(({ name }) => only?.includes(name) ?? true)
  return Object.fromEntries(fields.map((field) => [field.name, parameterOf(field)]))
}

function parameterOf({ schema, help, off, isList }: Field): Parameters['properties'][string] {
  // A field that normalises its input has its type in the output schema. A list that is split has it in the input schema.
  const schemas = (['output', 'input'] as const).map((io) =>
    z.toJSONSchema(schema, { io, unrepresentable: 'any' }),
  )
  const { type, enum: values } = schemas.find((one) => one.type) ?? {}
  return {
    type: String(type),
    ...(values && { enum: values.map(String) }),
    ...(isList && { items: { type: 'string' } }),
    description: off ? `${help}; false: ${off}` : help,
  }
}

/** Keeps only the arguments that the tool's schema offers, since the operation may also accept a path or a program. */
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
