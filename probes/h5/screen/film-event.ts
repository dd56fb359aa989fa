export type Attributes = Record<string, unknown>

export interface FilmNode {
  id: number
  tagName?: string
  attributes?: Attributes
  textContent?: string
  isStyle?: boolean
  childNodes?: FilmNode[]
}

/** The parts of an rrweb event that hold the page's text. */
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

/** The `source` of a DOM mutation. It must be checked, because a style sheet's new rules are also called `adds`. */
export const MUTATION = 0

/** Attributes that only affect how something is drawn. Most of a page's attributes are of this kind. */
export const DRAWING =
  /^(class|style|d|points|viewBox|transform|fill|stroke|width|height|type|role|_cssText|rr_\w+)$/
