import * as z from 'zod'

/**
 * The description that an operation gives each of its fields. The CLI's flags and the tools' parameters are
 * generated from it. A field with no description appears in neither.
 */
export interface FieldHelp {
  /** Shown both on the command line and in tool schemas, so it must not name a flag. */
  help: string
  /** For the command line only, in brackets after the help. */
  note?: string
  /** What follows the flag, such as `<port>`, or `[file]` if it may be left out. A switch has none. */
  value?: string
  /** What `false` means, for a switch that also has a `--no-` form. */
  off?: string
  /** The letter of its short flag. */
  short?: string
  /** An environment variable that stands in for the flag. */
  env?: string
  /** The field is a positional argument, and has no flag. */
  isArgument?: boolean
}

export interface Field extends FieldHelp {
  name: string
  schema: z.ZodType
  isList: boolean
}

type Details = Omit<FieldHelp, 'help' | 'value' | 'isArgument'>

const helpOf = new WeakMap<z.ZodType, FieldHelp>()

function described<Schema extends z.ZodType>(schema: Schema, help: FieldHelp): Schema {
  // Several fields may share one schema, so attach the help to a copy.
  const own = schema.clone()
  helpOf.set(own, help)
  return own
}

export function argument<Schema extends z.ZodType>(help: string, schema: Schema): Schema {
  return described(schema, { help, isArgument: true })
}

export function flag<Schema extends z.ZodType>(
  value: string,
  help: string,
  schema: Schema,
  details?: Details,
): Schema {
  return described(schema, { value, help, ...details })
}

/** A flag that takes no value. */
export function toggle(help: string, details?: Details): z.ZodOptional<z.ZodBoolean> {
  return described(z.boolean().optional(), { help, ...details })
}

function takesList({ _zod: { def } }: z.core.$ZodType): boolean {
  if ('innerType' in def) return takesList(def.innerType as z.core.$ZodType)
  if ('in' in def) return takesList(def.in as z.core.$ZodType)
  return def.type === 'array'
}

/** The described fields of an operation, in the order of their declaration. */
export function describedFields(input: z.ZodType): Field[] {
  const shape: Record<string, z.ZodType> = input instanceof z.ZodObject ? input.shape : {}
  return Object.entries(shape).flatMap(([name, schema]) => {
    const help = helpOf.get(schema)
    return help ? { ...help, name, schema, isList: takesList(schema) } : []
  })
}
