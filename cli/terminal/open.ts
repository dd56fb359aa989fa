import { spawn } from 'node:child_process'

/** Opens a page in the person's browser, if this computer has one. Returns whether it tried. */
export function openInBrowser(url: string): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env
  const opener = (): string[] | undefined => {
    if (BROWSER) return BROWSER === 'none' ? undefined : [BROWSER]
    if (process.platform === 'darwin') return ['open']
    // Avoid `cmd /c start`, which would treat an ampersand in the URL as a command separator.
    if (process.platform === 'win32' || WSL_DISTRO_NAME)
      return ['rundll32.exe', 'url.dll,FileProtocolHandler']
    return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : undefined
  }
  const [program, ...args] = opener() ?? []
  if (!program) return false
  spawn(program, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
  return true
}
