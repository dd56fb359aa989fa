import qrcode from 'qrcode-terminal'

const WHITE_ON_BLACK = '\x1b[38;5;231;48;5;16m'
const RESET = '\x1b[0m'

/**
 * The block characters draw the code's light modules, so a light theme would invert the code, and many scanners cannot
 * read that. The colours are therefore set on each line, whatever `NO_COLOR` says.
 */
export function terminalQr(url: string): string {
  let drawn = ''
  qrcode.generate(new URL(url).href, { small: true }, (text) => {
    drawn = text
  })
  const rows = drawn.split('\n').filter(Boolean)
  // The library's margin is one module, and half of its first row is dark. Scanners need a wider margin.
  const light = '█'.repeat(rows[0]?.length ?? 0)
  const padded = [light, light, ...rows.slice(1), light]
  return padded.map((row) => `${WHITE_ON_BLACK}███${row}███${RESET}`).join('\n')
}
