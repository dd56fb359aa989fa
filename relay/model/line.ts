import { compact, words } from '../plain.ts'
import { ERROR_GROUP } from './base/app-errors.ts'
import type { Envelope, StoredLine } from './base/envelope.ts'
import type { Body, Kind, Rank } from './base/kind.ts'
import { OWN_KINDS, SENT_KINDS } from './kinds/index.ts'

type Kinds = typeof SENT_KINDS & typeof OWN_KINDS
export type KindName = keyof Kinds
type BodyOf<Name extends KindName> = Name extends KindName
  ? { kind: Name } & (Kinds[Name] extends Kind<infer Own> ? Own : never)
  : never

/** Set on a line whose parsed form differs from its stored form, so that it still serialises as it was stored. */
export interface Original {
  toJSON?(): StoredLine
}

export type LineOf<Name extends KindName> = Envelope & BodyOf<Name> & Original

/** An `unknown` line has a kind or name that a later Tapline added. A `damaged` line lacks a field that its kind needs. */
export type UnreadLine = Envelope & { kind: 'unknown' | 'damaged'; data: unknown } & Original

/** A line of a recording, checked against its kind. */
export type Line = LineOf<KindName> | UnreadLine

type Unnumbered = Omit<Envelope, 'seq' | 'ts' | 'at'> & { at?: number }

/** What an app, a command or an agent sent, before the journal has numbered, dated and checked it. */
export type SentDraft = Unnumbered & { kind: keyof typeof SENT_KINDS; data: unknown }

export type Draft = SentDraft | (Unnumbered & BodyOf<keyof typeof OWN_KINDS>)

type Reading = Omit<Kind<Body>, 'schema' | 'isEvidence'>

const KINDS = new Map<string, Kind<Body>>(Object.entries({ ...SENT_KINDS, ...OWN_KINDS }))

const UNREAD: Reading = {
  text: ({ name, data }) => words(name, data !== null && data !== undefined && compact(data)),
}
const DAMAGED: typeof UNREAD = {
  text: (line) => words('(damaged)', UNREAD.text(line)),
  tone: () => 'warning',
}

export function kindNamed(name: string): Kind<Body> | undefined {
  return KINDS.get(name)
}

/** The rules for reading a line, from the table of kinds. */
export function kindOf({ kind }: Line): Reading {
  return KINDS.get(kind) ?? (kind === 'damaged' ? DAMAGED : UNREAD)
}

/** The line exactly as it is stored, for code that shows, counts or filters lines of any kind. */
export function asStored(line: Line): StoredLine {
  return line.toJSON?.() ?? (line as StoredLine)
}

/** Damaged evidence is still evidence that something happened. */
export function isEvidence(line: Line): boolean {
  return !!kindNamed(asStored(line).kind)?.isEvidence
}

export function rankOf(line: Line): Rank {
  return kindOf(line).rank?.(line) ?? 'ordinary'
}

/** Equal for two occurrences of the same error. Undefined if the line reports no error. */
export function errorSignature(line: Line): string | undefined {
  const rank = rankOf(line)
  return typeof rank === 'object' && rank.group === ERROR_GROUP ? rank.subject : undefined
}

export function isErrorLine(line: Line): boolean {
  return errorSignature(line) !== undefined
}
