/** The part of Pi's extension API that we use. Declaring it here keeps Pi out of our dependencies. */

export interface Context {
  cwd: string
  hasUI: boolean
  ui: {
    select(title: string, options: string[], dialog: { signal: AbortSignal }): Promise<string | undefined>
    input(title: string, placeholder?: string, dialog?: { signal: AbortSignal }): Promise<string | undefined>
    editor(title: string): Promise<string | undefined>
    notify(text: string, level: 'info' | 'warning'): void
    setStatus(key: string, text: string | undefined): void
  }
  sessionManager: { getBranch(): { type: string; customType?: string; data?: unknown }[] }
}

export interface ToolResult {
  content: { type: 'text'; text: string }[]
  details: object
}

export interface Pi {
  registerCommand(
    name: string,
    command: {
      description: string
      handler(args: string, context: Context & { waitForIdle(): Promise<void> }): Promise<void>
    },
  ): void
  registerTool(tool: {
    name: string
    label: string
    description: string
    parameters: object
    executionMode: 'sequential'
    execute(
      id: string,
      args: Record<string, unknown>,
      signal: AbortSignal | undefined,
      onUpdate: unknown,
      context: Context,
    ): Promise<ToolResult>
  }): void
  on(event: 'session_start' | 'session_tree', listener: (event: unknown, context: Context) => void): void
  on(
    event: 'before_agent_start',
    listener: (event: { systemPrompt: string }) => { systemPrompt: string } | undefined,
  ): void
  appendEntry(type: string, data: unknown): void
  sendUserMessage(text: string): void
}
