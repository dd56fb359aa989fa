import type { Insertion } from '../core/worker-wire.ts'

const POSITION = /(https?:\/\/[^/\s]+([^\s?#]*)\S*):(\d+):(\d+)(\)?)$/

/**
 * Returns a function that corrects a stack for the code that the proxy inserted. The relay cannot do this,
 * because it does not know whether the copy that ran was a worker's or a page's.
 */
export function createStackRepair(
  insertions: Insertion[],
  isReplaced: () => boolean,
): (stack: string) => string {
  function repair(frame: string): string | undefined {
    const match = POSITION.exec(frame)
    if (!match) return frame
    const [, url, path, line, column, end] = match
    const insertion = insertions.find(([changed]) => changed === path)
    if (!insertion) return frame
    const [, changedLine, from, length, lastLineOfApp] = insertion
    if (Number(line) > lastLineOfApp) return undefined
    if (Number(line) !== changedLine || Number(column) < from + length) return frame
    return `${frame.slice(0, match.index)}${url}:${line}:${Number(column) - length}${end}`
  }

  return (stack) => {
    const frames = stack.split('\n').map(repair).filter(Boolean) as string[]
    // The relay would look these frames up in the newer file. A suffix stops it from mapping them to source lines.
    const mark = isReplaced() ? ' in an older copy' : ''
    return frames.map((frame) => (POSITION.test(frame) ? frame + mark : frame)).join('\n')
  }
}
