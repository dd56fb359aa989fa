/** The dev server that phones see. */
export interface Target {
  /** For example `http://localhost:5173`. */
  origin: string
  /** The path that the phone opens first, such as `/` or `/cart?x=1`. */
  path: string
}

/** How a phone reaches the relay. */
export type Exposure =
  | { mode: 'quick'; cloudflared?: string }
  | { mode: 'loopback' }
  | { mode: 'lan' }
  | { mode: 'origin'; origin: string }

/** How a relay was asked to run. `restart`, and `start` after a crash, reuse it. */
export interface RelayConfig {
  exposure: Exposure
  /** Ports that the developer chose. If one is busy, the relay fails instead of choosing another. */
  port?: number
  devicePort?: number
  conversations: boolean
  /** No deep record is kept, and no script is rewritten. */
  light?: boolean
  mask: boolean
  maskKeys: string[]
  /** The settings that a second `start` can change in a running relay. */
  app: AppConfig
}

export interface AppConfig {
  target?: Target
  /** The origins of other servers that the app calls. */
  map: string[]
  /** Folders with the source maps of a built app. */
  maps: string[]
  keepHost: boolean
}

/** Where NC-Pilot's extension looks for its server. */
export const CONVERSATIONS_PORT = 8787

/** Whether the relay stores conversations, and has no dev server and no address that a phone could reach. */
export function servesOnlyConversations({ conversations, app, exposure }: RelayConfig): boolean {
  return conversations && !app.target && exposure.mode === 'loopback'
}
