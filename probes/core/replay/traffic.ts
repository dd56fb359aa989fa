/** The responses that the phone got from servers, as plain JSON. Each time is in ms since the first page loaded. */
export interface Traffic {
  /** The origin at which the phone reached the app. Response bodies may contain it. */
  phoneOrigin: string
  /** In the order in which the requests were made. */
  exchanges: Exchange[]
  connections: Connection[]
  /** The paths of the dev server's own sockets that could be recognised only by their messages. */
  toolSockets: string[]
  /** Whether responses keep their recorded timing. If not, they come at once, in the order of the requests. */
  isTimed: boolean
  /** Every request goes to the real server, and `exchanges` only decide when each response is delivered. */
  isLive?: boolean
}

export type Body = { text: string } | { base64: string }

export interface Address {
  /** Empty for the app's own server, `:8080` for another port on the same computer, and otherwise a host. */
  server: string
  /** The path and query. */
  path: string
}

export interface Asked extends Address {
  method: string
  /** Missing if the request had no body, or none that can be compared. */
  body?: string | undefined
}

export interface Head {
  status: number
  headers: Record<string, string>
  /** The URL after redirects. */
  finalUrl?: string | undefined
}

export type Reply =
  | ({ is: 'whole'; body: Body } & Head)
  /** The body was not recorded. On the phone it arrived whole (`cut`), never ended (`open`) or broke off (`broken`). */
  | ({ is: 'cut' | 'open' | 'broken' } & Head)
  /** The dev server supplies the response, which is delivered in its recorded order. */
  | { is: 'live' }
  /** A redirect to one of the app's own paths. */
  | { is: 'redirect'; path: string }
  /** `abandoned` means that the app aborted the request. */
  | { is: 'failed' | 'hung' | 'abandoned' }

export interface Exchange extends Asked {
  at: number
  /** When the exchange ended. No two exchanges have the same value, so it also gives their order. */
  endAt: number
  reply: Reply
}

export type ConnectionEvent =
  | { is: 'open' | 'error' }
  /** `name` is the type of a server-sent event. */
  | { is: 'message'; name: string; body: Body }
  | { is: 'send'; text?: string | undefined }
  | { is: 'close'; code: number; reason: string; wasClean: boolean }

export interface Connection extends Address {
  type: 'websocket' | 'eventsource'
  at: number
  events: (ConnectionEvent & { at: number })[]
}

/** The configuration that the kit passes to its `traffic` script in the page. */
export interface TrafficScript {
  /** The script posts each `Call` here, and the kit answers. */
  channelPath: string
  /** The name of the response header that holds the `Note`. */
  noteHeader: string
  toolSockets: string[]
  /** In a page: this same script's code, to put into workers that the page creates from text. */
  workerCode?: string | undefined
}

/** Facts about a response that the kit cannot express by fulfilling the request. */
export interface Note {
  finalUrl?: string | undefined
  body?: 'cut' | 'open' | 'broken' | undefined
}

export type Call =
  | { do: 'beacon'; url: string }
  | { do: 'connect'; id: string; type: Connection['type']; url: string }
  /** Says that the last events were delivered, and waits for more. */
  | { do: 'listen'; id: string }
  | { do: 'send'; id: string; text?: string | undefined }
  | { do: 'close'; id: string }

/** `live` tells the page to open a real connection. */
export type Delivery = ConnectionEvent | { is: 'live' }
