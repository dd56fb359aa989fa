import { Input, View } from '@tarojs/components'
import { createElement, Fragment, useEffect, useRef, useState } from 'react'
import { attachCard } from './probe.js'
import './card.css'

function Card() {
  const [view, setView] = useState(null)
  const card = useRef()
  useEffect(() => {
    card.current = attachCard(setView)
    return card.current ? card.current.detach : undefined
  }, [])
  if (!view) return null

  const tappable = (id, className, text) =>
    createElement(View, { id, key: id, className, onClick: () => card.current.tap(id) }, text)
  const field = ({ id, text, value }) =>
    createElement(Input, {
      id,
      key: id,
      className: 'tapline-field',
      defaultValue: value,
      placeholder: text,
      maxlength: 2000,
      cursorSpacing: 24,
      onInput: (event) => card.current.type(id, event.detail.value),
    })
  const cells = view.cells.map((cell) =>
    cell.look === 'field' ? field(cell) : tappable(cell.id, `tapline-cell tapline-${cell.look}`, cell.text),
  )
  return createElement(
    View,
    { className: 'tapline-dock' },
    cells.length > 0 && createElement(View, { className: 'tapline-panel' }, cells),
    tappable('tapline-toggle', `tapline-badge tapline-${view.state}`, view.badge),
  )
}

/** The static properties that Taro reads and sets on a page's component. */
const STATICS =
  'onShareAppMessage onShareTimeline enableShareAppMessage enableShareTimeline behaviors options'

/**
 * Mirrors Taro's own check. Taro calls the lifecycle methods of a class, or of a `forwardRef` component,
 * through a ref.
 */
function takesRef(Page) {
  if (String(Page.displayName).includes('Connect')) return false
  return typeof Page.render === 'function' || !!Object(Page.prototype).isReactComponent
}

/** The props that Taro would have given such a page. */
function withRef({ forwardedRef, reactReduxForwardedRef: _forRedux, ...props }) {
  return { ...props, ref: forwardedRef }
}

/**
 * Wraps a page so that the card is drawn beside it. `getPage` is a function because the page is defined after
 * this call.
 */
export function withTapline(getPage) {
  function PageWithCard(props) {
    const Page = getPage()
    const page = createElement(Page, takesRef(Page) ? withRef(props) : props)
    return createElement(Fragment, null, page, createElement(Card))
  }
  for (const name of STATICS.split(' ')) {
    const get = () => getPage()[name] || Object(getPage().prototype)[name]
    const set = (value) => Object.assign(getPage(), { [name]: value })
    Object.defineProperty(PageWithCard, name, { get, set })
  }
  return PageWithCard
}
