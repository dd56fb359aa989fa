import { fileKey, parseAddress, replaceCssAddresses } from '../../../model/film/addresses.ts'
import type { Files } from '../../../model/film/clean.ts'
import type { Film, KeptFile } from '../../../model/film/film.ts'
import { asOnPhone } from '../../../model/film/phone-css.ts'
import type { Drawn } from './messages.ts'

const NOTHING = 'data:,'
const MISSING_PICTURE = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48"><rect width="100%" height="100%" fill="#8884"/><text x="50%" y="50%" dy="4" text-anchor="middle" font-family="sans-serif" font-size="11" fill="#777">not kept</text></svg>',
)}`

export interface FilmFiles {
  forPage(url: string): Files & { missing(): Drawn['missing'] }
  release(): void
}

/** Gives each of a film's stored files a blob URL in this page. */
export function openFiles({ files, look }: Film): FilmFiles {
  const opened = new Map<string, string>()

  function css(text: string, base: string): string {
    const local = replaceCssAddresses(text, (address) => find(address, base) ?? NOTHING)
    return asOnPhone(local, look)
  }

  function blobOf(file: KeptFile, url: string): Blob {
    if ('text' in file) return new Blob([css(file.text, url)], { type: 'text/css;charset=utf-8' })
    const bytes = Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0))
    return new Blob([bytes], { type: file.type.startsWith('image/') ? file.type : 'font/woff2' })
  }

  function find(address: string, base: string): string | undefined {
    if (/^data:image\//i.test(address)) return address
    const key = fileKey(address, base)
    const url = parseAddress(address, base)
    const file = key && files[key]
    if (!file || !url) return undefined
    if (!opened.has(key)) {
      // Set a placeholder first, because style sheets may import each other in a cycle.
      opened.set(key, NOTHING)
      try {
        opened.set(key, URL.createObjectURL(blobOf(file, url.href)))
      } catch {
        delete files[key]
        return undefined
      }
    }
    return opened.get(key) + url.hash
  }

  return {
    forPage(page) {
      const pictures = new Set<string>()
      const sheets = new Set<string>()
      return {
        find: (address) => find(address, page),
        css: (text) => css(text, page),
        sheet(address) {
          const file = files[fileKey(address, page) ?? '']
          return file && 'text' in file ? css(file.text, new URL(address, page).href) : undefined
        },
        missingPicture(address) {
          pictures.add(address)
          return MISSING_PICTURE
        },
        missingSheet: (address) => void sheets.add(address),
        missing: () => ({ pictures: pictures.size, sheets: sheets.size }),
      }
    },
    release: () => opened.forEach((address) => void URL.revokeObjectURL(address)),
  }
}
