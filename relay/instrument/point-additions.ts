import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { KnownLogPoint } from '../model/log-points.ts'
import type { Journal } from '../store/journal.ts'
import { digest } from './digest.ts'
import type { Additions } from './instrumenter.ts'
import { type Placing, planLogPoints } from './log-points.ts'
import type { Original } from './original.ts'
import type { Unit } from './units.ts'

interface Options {
  root: string
  points(): KnownLogPoint[]
  /** Gets a line for each log point, which says whether the point was placed. */
  journal: Pick<Journal, 'append'>
}

/** Puts a session's log points into each script that is made from their files. */
export function logPointAdditions({ root, points, journal }: Options): Additions {
  function tell(placings: Placing[]): void {
    journal.append(
      placings.map((data) =>
        'why' in data
          ? { kind: 'logpoint', name: 'unplaced', data }
          : { kind: 'logpoint', name: 'placed', data },
      ),
    )
  }

  return {
    variant: () =>
      points().length > 0 ? digest(...points().map(({ name, addedAt }) => `${name} ${addedAt}`)) : '',
    concerns: (files) => points().some(({ file }) => files.includes(file)),
    moreInsertions: (unit) =>
      unit.sources.flatMap(({ file, text }) => {
        const own = points().filter((point) => point.file === file)
        if (own.length === 0) return []
        const original = originalIn(unit, file, text ?? readFileSync(join(root, file), 'utf8'))
        const { insertions, placings } = planLogPoints(unit.code, unit.program, original, own)
        tell(placings)
        return insertions
      }),
  }
}

function originalIn({ positions, find, map }: Unit, file: string, text: string): Original {
  return {
    text: text.replace(/^\uFEFF/, ''),
    positionOf(offset) {
      const { line, column } = positions.at(Math.max(0, offset))
      const found = find(line, column)
      if (typeof found !== 'object' || found.loc.file !== file) return undefined
      // Without a map a column is only a guess, and nothing has been renamed.
      return { line: found.loc.line, column: map && found.loc.column - 1 }
    },
  }
}
