import { existsSync } from 'node:fs'
import { isAbsolute, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Loc } from '../../relay/model/base/envelope.ts'

/** A frame as Node, Python, Java, Ruby, PHP and Go print one. */
const FRAMES = [
  /^\s+at (?:async )?(?:(?<fn>.+?) \()?(?<file>[^()]+|.*\(.*\).*?):(?<line>\d+):(?<column>\d+)\)?(?: \{)?$/,
  /^\s+File "(?<file>.+)", line (?<line>\d+)(?:, in (?<fn>.+))?$/,
  /^\s+at (?<fn>[\w$.<>/]+)\((?<file>[\w$]+\.\w+):(?<line>\d+)\)/,
  /^\s*(?:from )?(?<file>\S+\.e?rb):(?<line>\d+):in [`'](?<fn>[^']+)'/,
  /^#\d+ (?<file>\S+\.php)\((?<line>\d+)\)/,
  /^\t(?<file>\S+\.go):(?<line>\d+)/,
]
const PYTHON_START = /^Traceback \(most recent call last\):/
const CONTINUES = /^(?:\s|[}\]]$|Caused by:|Stack trace:|#\d+ |goroutine \d+|created by |[\w./*()-]+\(.*\)$)/
const NAMES_AN_ERROR = /(?:error|exception|panic)\b/i
const DEPENDENCY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor|\.?venv)\//
const MAX_LINES = 200
/** Real frames are shorter than this, and the patterns would be slow on longer lines. */
const MAX_FRAME_CHARACTERS = 1000

export interface Trace {
  error: string
  /** The frames in the project's own files, innermost first. */
  frames: Loc[]
}

function frameIn(line: string): Record<string, string | undefined> | undefined {
  if (line.length > MAX_FRAME_CHARACTERS) return undefined
  for (const pattern of FRAMES) {
    const match = pattern.exec(line)
    if (match) return match.groups
  }
  return undefined
}

/** Whether a line continues the block before it, as a stack frame continues its error. */
export function continues(block: string[], line: string): boolean {
  if (block.length >= MAX_LINES) return false
  if (CONTINUES.test(line) || frameIn(line)) return true
  // Python names the error last.
  return block.some((earlier) => PYTHON_START.test(earlier)) && /^\s/.test(block.at(-1) ?? '')
}

/** Returns undefined unless the lines are a stack trace. */
export function traceIn(block: string[], cwd: string, root: string): Trace | undefined {
  const found = block.map(frameIn)
  if (!found.some(Boolean)) return undefined
  const isPython = block.some((line) => PYTHON_START.test(line))
  const said = block.filter((line, index) => !found[index] && line.trim())
  const error = isPython
    ? said.at(-1)
    : (said.find((line) => NAMES_AN_ERROR.test(line)) ?? said[0] ?? block[0])
  const frames = found.flatMap((frame) => (frame && locate(frame, cwd, root)) || [])
  return { error: (error ?? '').trim(), frames: isPython ? frames.reverse() : frames }
}

function locate(frame: Record<string, string | undefined>, cwd: string, root: string): Loc | undefined {
  const { file: printed = '', line, column = 1, fn } = frame
  const path = resolve(cwd, pathOf(printed))
  const file = relative(root, path).replaceAll('\\', '/')
  const isOwn = !file.startsWith('../') && !isAbsolute(file) && !DEPENDENCY.test(file) && existsSync(path)
  return isOwn ? { file, line: Number(line), column: Number(column), fn } : undefined
}

function pathOf(printed: string): string {
  try {
    return printed.startsWith('file:') ? fileURLToPath(printed) : printed
  } catch {
    return printed
  }
}
