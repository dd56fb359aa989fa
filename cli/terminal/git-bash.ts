import type { Flags } from './command.ts'

/** These hold a page's address or plain text, and never a file's name. */
const TEXT_FIELDS = ['url', 'grep', 'focus', 'title', 'step', 'note', 'reason', 'text']

/** Git Bash treats any argument that starts with a slash as a path, so `/cart` arrives as `C:/Program Files/Git/cart`. */
export function undoPathConversion(flags: Flags): Flags {
  const { MSYSTEM, EXEPATH } = process.env
  if (!MSYSTEM || !EXEPATH) return flags
  const root = EXEPATH.replaceAll('\\', '/').replace(/(\/usr)?(\/bin)?\/?$/i, '')
  const restore = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restore)
    const isConverted = typeof value === 'string' && value.toLowerCase().startsWith(`${root.toLowerCase()}/`)
    return isConverted ? value.slice(root.length) : value
  }
  const restored = TEXT_FIELDS.filter((name) => name in flags).map((name) => [name, restore(flags[name])])
  return { ...flags, ...Object.fromEntries(restored) }
}
