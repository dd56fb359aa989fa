import { isDeepStrictEqual } from 'node:util'
import { parse } from 'smol-toml'
import type { ConfigFormat } from './config.ts'

/** Codex passes a server only the variables that are listed. These locate recordings, the display and downloads. */
const VARIABLES = [
  'TAPLINE_HOME',
  'XDG_STATE_HOME',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'HTTPS_PROXY',
  'https_proxy',
  'NO_PROXY',
  'no_proxy',
  'TAPLINE_CLOUDFLARED_RELEASE',
]
/** Matches one of Tapline's tables, up to its last setting. Comments after that may be about the next table. */
const OUR_TABLE =
  /(?:\r?\n)?^\[mcp_servers\.tapline(?:\.[^\]\n]+)?\][^\n]*(?:\n|$)(?:(?:^[ \t]*(?:#[^\n]*)?\r?\n)*^[ \t]*[^\s#[][^\n]*(?:\n|$))*/gm

type Settings = { mcp_servers?: Record<string, unknown> }

function settingsOf(text: string): Settings {
  return parse(text.replace(/^\uFEFF/, '')) as Settings
}

/** TOML has many ways to write a setting, so an edit is accepted only if all the other settings still parse the same. */
function checked(before: string, after: string): string {
  const others = (text: string): unknown => {
    const { mcp_servers: { tapline: _ours, ...servers } = {}, ...rest } = settingsOf(text)
    return [servers, rest]
  }
  if (isDeepStrictEqual(others(before), others(after))) return after
  throw new Error('it is laid out in a way that cannot be edited safely')
}

export const tomlConfig: ConfigFormat = {
  read: (text) => ({ server: settingsOf(text).mcp_servers?.tapline, hasSection: true }),

  add(text, server) {
    const eol = text.includes('\r\n') ? '\r\n' : '\n'
    const rows = Object.entries({ ...server, env_vars: VARIABLES }).map(
      ([key, value]) => `${key} = ${JSON.stringify(value)}`,
    )
    if (!settingsOf(text).mcp_servers?.tapline)
      return checked(text, `${text}${text && eol}[mcp_servers.tapline]${eol}${rows.join(eol)}${eol}`)
    const updated = text.replace(OUR_TABLE, (table) =>
      table.includes('[mcp_servers.tapline]')
        ? table
            .replace(/^command *=.*/m, () => rows[0] ?? '')
            .replace(/^args *= *\[(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\]"'])*\]/m, () => rows[1] ?? '')
        : table,
    )
    return checked(text, updated)
  },

  remove: (text) =>
    checked(
      text,
      text.replace(OUR_TABLE, (table, at) =>
        at + table.length < text.length &&
        !/^\s*\n/.test(text.slice(at + table.length)) &&
        text[at - 1] !== '\n' &&
        at > 0
          ? '\n'
          : '',
      ),
    ),

  empty: '',
}
