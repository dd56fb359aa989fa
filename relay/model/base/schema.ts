import type { Json } from '../../../probes/core/wire.ts'
import { isObject, type JsonFields } from './json.ts'

/**
 * A type guard that checks a stored value without copying it. Every line that any command reads is checked by
 * one. With zod instead, `logs` took 50% longer, and so did folding a long recording.
 */
export interface Schema<Type> {
  (value: unknown): value is Type
  fields?: Fields
}

export type TypeOf<Of> = Of extends Schema<infer Type> ? Type : never

type Fields = Record<string, Schema<unknown>>
type OptionalKeys<Of extends Fields> = {
  [Key in keyof Of]: undefined extends TypeOf<Of[Key]> ? Key : never
}[keyof Of]
export type ObjectOf<Of extends Fields> = {
  [Key in keyof Of as Exclude<Key, OptionalKeys<Of>>]: TypeOf<Of[Key]>
} & { [Key in keyof Of as Extract<Key, OptionalKeys<Of>>]?: TypeOf<Of[Key]> }

export const string = (value: unknown): value is string => typeof value === 'string'
export const number = (value: unknown): value is number => typeof value === 'number'
export const boolean = (value: unknown): value is boolean => typeof value === 'boolean'
export const nothing = (value: unknown): value is null => value === null
export const anyObject: Schema<JsonFields> = isObject
/** Any value that was parsed from JSON passes, so there is nothing to check. */
export const anyJson = (_value: unknown): _value is Json | undefined => true

export const anything = (_value: unknown): _value is unknown => true

export function oneOf<const Value extends string>(values: readonly Value[]): Schema<Value> {
  return (value): value is Value => values.includes(value as Value)
}

export function either<Options extends Schema<unknown>[]>(
  ...options: Options
): Schema<TypeOf<Options[number]>> {
  const check = (value: unknown): value is TypeOf<Options[number]> => options.some((option) => option(value))
  return Object.assign(check, { fields: options[0]?.fields })
}

export function optional<Type>(schema: Schema<Type>): Schema<Type | undefined> {
  return (value): value is Type | undefined => value === undefined || schema(value)
}

export function array<Item>(item: Schema<Item>): Schema<Item[]> {
  return (value): value is Item[] => Array.isArray(value) && value.every(item)
}

export function record<Item>(item: Schema<Item>): Schema<Record<string, Item>> {
  return (value): value is Record<string, Item> => isObject(value) && Object.values(value).every(item)
}

/** The object may have other fields too, such as those that a later Tapline adds. */
export function object<Of extends Fields>(fields: Of): Schema<ObjectOf<Of>> {
  const checks = new Map(Object.entries(fields))
  const required = Object.keys(fields).filter((key) => !fields[key]?.(undefined))
  function check(value: unknown): value is ObjectOf<Of> {
    if (!isObject(value)) return false
    // Looping over the value's fields is much faster than looking up every field of the schema.
    for (const key in value) if (checks.get(key)?.(value[key]) === false) return false
    return required.every((key) => key in value)
  }
  return Object.assign(check, { fields })
}

/** Copies an object without the fields that fail their check. */
export function validPart<Value>({ fields = {} }: Schema<unknown>, value: Value): Value {
  if (!isObject(value)) return value
  const valid = Object.entries(value).filter(
    ([key, field]) => !Object.hasOwn(fields, key) || fields[key]?.(field),
  )
  return Object.fromEntries(valid) as Value
}
