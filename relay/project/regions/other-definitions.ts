/** Finds definitions that code outside the file may read, in languages that Tapline has no parser for. */
import type { Syntax } from './code.ts'
import { PROBE_DESTINATION } from './hazard.ts'
import { definedNames, usesName } from './names.ts'
import { assignedNames, SNIPPET_NAME, statementsOf } from './other-logging.ts'

/** Importing any other Python module may have side effects that the app needs. */
const HARMLESS_IMPORT =
  /^(import|from) (json|time|datetime|os|sys|logging|traceback|threading|pprint|inspect)\b[^,]*$/
/** Settings and environment variables have upper-case names. Other code reads them, even if a probe logs them too. */
const SETTING = /^(?!DBG|TAPLINE|PROBE)[A-Z][A-Z_][A-Z\d_]*$/
const READS_CLOCK = /\$\(date\b|\b(time|monotonic|perf_counter|now)\(\)/

/**
 * Returns a name that a region defines and the app may need. `body` is the region as written, `code` is `body` without
 * strings and comments, and `probes` is the `code` of all the regions.
 */
export function findAppDefinition(
  body: string,
  code: string,
  probes: string,
  syntax: Syntax,
): string | undefined {
  function namesDefinedBy(statement: string): string[] {
    const isImport = syntax === 'python' && /^(import|from) /.test(statement)
    if (!isImport) return assignedNames(statement, syntax)
    return HARMLESS_IMPORT.test(statement) ? [] : [...definedNames(statement, syntax)]
  }
  const statements = statementsOf(probes, syntax)
  const isUsed = (name: string): boolean =>
    statements.some((statement) => usesName(statement, name) && !namesDefinedBy(statement).includes(name))

  function isSetting(name: string): boolean {
    const line = SETTING.test(name) && new RegExp(String.raw`\b${name} *\+?=.*`).exec(body)?.[0]
    return !!line && !PROBE_DESTINATION.test(line) && !READS_CLOCK.test(line)
  }

  return statementsOf(code, syntax)
    .flatMap(namesDefinedBy)
    .find((name) => name !== '_' && !SNIPPET_NAME.test(name) && (!isUsed(name) || isSetting(name)))
}
