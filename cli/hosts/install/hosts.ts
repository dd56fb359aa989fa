import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'

export const HOSTS = ['claude', 'codex', 'cursor', 'pi'] as const
export type Host = (typeof HOSTS)[number]

/** Cursor starts a user's servers in the home folder, and fills this in with the folder that is open. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is Cursor's own syntax
export const CURSOR_ENV = { TAPLINE_PROJECT: '${workspaceFolder}' }

/** Where a host looks for skills, servers and extensions. */
export interface Places {
  skills: string
  /** The file that lists the host's MCP servers. */
  config?: string
  /** Pi gets an extension instead, which can also ask the person. */
  extension?: string
}

function folderOf(host: Host): string {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, PI_CODING_AGENT_DIR } = process.env
  const chosen = { claude: CLAUDE_CONFIG_DIR, codex: CODEX_HOME, pi: PI_CODING_AGENT_DIR, cursor: undefined }[
    host
  ]
  return chosen || join(homedir(), host === 'pi' ? '.pi/agent' : `.${host}`)
}

export function isPresent(host: Host, root: string): boolean {
  const programs = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['', '.exe', '.cmd'].map((ending) => join(folder, host + ending)))
  return [folderOf(host), join(root, `.${host}`), ...programs].some((path) => existsSync(path))
}

/** The places for the project at `root`, or for the user if `root` is undefined. */
export function placesOf(host: Host, root: string | undefined): Places {
  const own = root ? join(root, `.${host}`) : folderOf(host)
  const shared = join(root ?? homedir(), '.agents', 'skills')
  switch (host) {
    case 'claude':
      return {
        skills: join(own, 'skills'),
        config: root
          ? join(root, '.mcp.json')
          : join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
      }
    case 'codex':
      return { skills: shared, config: join(own, 'config.toml') }
    case 'cursor':
      return { skills: root ? shared : join(own, 'skills'), config: join(own, 'mcp.json') }
    case 'pi':
      return { skills: shared, extension: join(own, 'extensions', 'tapline.js') }
  }
}
