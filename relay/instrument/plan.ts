/** Computes all the insertions for one script. It has no state, so it can run in any thread. */
import { setImmediate as letOthersRun } from 'node:timers/promises'
import type { TracedScript } from '../model/base/traced-script.ts'
import type { Project } from '../sources/files.ts'
import type { CopyShifts } from '../sources/shifts.ts'
import { digest } from './digest.ts'
import { type Insertion, inOrder } from './insertions.ts'
import { intoLiteral, positionsIn, shiftsOf } from './positions.ts'
import { createSitePlacer } from './sites.ts'
import { parseScript } from './syntax.ts'
import { OWN_NAMES, planTrace } from './trace.ts'
import { type ServedScript, type Unit, type UnparsedUnit, type Untraced, unitsOf } from './units.ts'

export interface Plan {
  /** Sorted by offset in the script. */
  insertions: Insertion[]
  shifts: CopyShifts
  tables: TracedScript[]
  /** The app's own files that the script was built from, whether or not they are traced. */
  files: string[]
  untraced: Untraced[]
}

export interface PlanOptions {
  project: Project
  /** Identifies this build of Tapline, since another build may number the sites differently. */
  build: string
  /** At the same offset, these insertions go after the tracer's. */
  moreInsertions?: ((unit: Unit) => Insertion[]) | undefined
}

/** Parsing needs about fifty times as much memory as the text. */
const MAX_UNIT_CHARACTERS = 8 * 1024 * 1024

export function emptyPlan(...untraced: Untraced[]): Plan {
  return { insertions: [], shifts: {}, tables: [], files: [], untraced }
}

export async function planScript(script: ServedScript, options: PlanOptions): Promise<Plan> {
  const plan = emptyPlan()
  if (OWN_NAMES.test(script.code)) return plan
  for await (const unit of unitsOf(script, options.project)) {
    if ('why' in unit) plan.untraced.push(unit)
    else {
      const why = addUnit(plan, unit, script, options)
      if (why) plan.untraced.push({ file: unit.quoted && unit.sources[0]?.file, why })
    }
    if ('quoted' in unit) await letOthersRun()
  }
  return { ...plan, files: [...new Set(plan.files)] }
}

/** Returns the reason if the unit cannot be traced in full. */
function addUnit(
  plan: Plan,
  { quoted, ...unparsed }: UnparsedUnit,
  script: ServedScript,
  { build, moreInsertions }: PlanOptions,
): string | undefined {
  const { name, code } = unparsed
  const files = [...new Set(unparsed.sources.map(({ file }) => file))]
  plan.files.push(...files)
  if (code.length > MAX_UNIT_CHARACTERS) return 'too large to trace'

  let unit: Unit
  try {
    unit = { ...unparsed, program: parseScript(code), positions: positionsIn(code) }
  } catch {
    return 'it does not parse'
  }
  const mapText = !name && typeof script.map === 'object' ? script.map.text : ''
  // Without a map, adding a comment to the file changes the line numbers of the same code.
  const sourceText = unit.map ? '' : (unit.sources[0]?.text ?? '')
  const key = digest(build, ...files, code, mapText, sourceText)
  const placer = createSitePlacer(unit)
  const trace = planTrace(unit.program, code, { key, isOwn: placer.isOwn })
  const isTraced = trace.sites.length > 0
  if (isTraced) plan.tables.push({ key, files, sites: trace.sites.map(placer.place) })

  const insertions = inOrder([...(isTraced ? trace.insertions : []), ...(moreInsertions?.(unit) ?? [])])
  if (insertions.length > 0) plan.shifts[name] = shiftsOf(insertions, unit.positions)
  for (const one of quoted ? intoLiteral(insertions, quoted.literal, quoted.start) : insertions)
    plan.insertions.push(one)
  return placer.unplaced() > 0 ? 'with no source map, some functions were not found in the source' : undefined
}
