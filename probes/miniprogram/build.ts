/** Returns what the relay needs to identify this build, and to check that its line numbers match the files on disk. */
export function describeBuild(stamp: unknown, mark: string | undefined): { stamp?: number; mark?: string } {
  return {
    stamp: Number(/\d{13}/.exec(String(stamp))) || undefined,
    mark: /^.*:\d+:\d+\)?$/m.exec(String(mark))?.[0],
  }
}
