export interface ServerEntry {
  command: string
  args: string[]
  env?: Record<string, string>
}

/** How to edit a host's list of MCP servers. Each method throws, with the cause, on a file that it cannot parse. */
export interface ConfigFormat {
  read(text: string): { server: unknown; hasSection: boolean }
  add(text: string, server: ServerEntry): string
  /** `withSection` means that Tapline added the list of servers itself, so the list is removed if it becomes empty. */
  remove(text: string, withSection: boolean): string
  /** The text of a file with no settings. */
  empty: string
}
