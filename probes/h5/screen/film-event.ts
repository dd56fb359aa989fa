export type Attributes = Record<string, unknown>

export interface FilmNode {
  id: number
  tagName?: string
  attributes?: Attributes
  textContent?: string
  isStyle?: boolean
  childNodes?: FilmNode[]
}

/** As much of rrweb's event as holds the page's text. */
export interface FilmEvent {
  type: number
  timestamp: number
  data: {
    source?: number
    id?: number
    href?: string
    node?: FilmNode
    text?: string
    adds?: { node: FilmNode; parentId: number }[]
    removes?: { parentId: number }[]
    texts?: { id: number; value: string | null }[]
    attributes?: { id: number; attributes: Attributes }[]
  }
}

export type NodeOf = (id: number) => Node | null

/** The `source` of a change to the page's nodes. A style sheet's new rules are called `adds` too. */
export const MUTATION = 0

/** These attributes only say how something is drawn, and are most of a page's. */
export const DRAWING =
  /^(class|style|d|points|viewBox|transform|fill|stroke|width|height|type|role|_cssText|rr_\w+)$/
