/** Commands import this module lazily, only when they must read the code, because its parsers are large. */
export { readBaseline, saveBaseline } from './baseline.ts'
export { readCodeState } from './code.ts'
export { readCommandFiles } from './command-files.ts'
