/**
 * Keeps a copy of the data that each page and component has sent to its view. The instance's own `data` is
 * unreliable, because an app can change it without `setData`, and the view then never gets the change.
 */
import type { Kernel } from '../core/kernel.ts'
import { observed } from '../core/patch.ts'
import { doNothing } from '../core/text.ts'
import { tryPatch } from './host-calls.ts'
import { jsonCopy } from './json-copy.ts'
import { isOwnCard } from './method-trace.ts'
import { copyOf } from './options-copy.ts'
import { currentPage } from './pages.ts'
import { blankTyped } from './typed-texts.ts'
import type { Untyped } from './vendors.ts'

export interface ViewData {
  id: number
  instance: Untyped
  data: Record<string, Untyped>
  /** The keys of `data` that have been set since it was last read. */
  changed: Set<string>
  /** What the person typed, by its path. */
  blanked: Map<string, unknown>
}

/** A key of `setData` may be a path, such as `items[0].price`. */
export function stepsOf(path: string): string[] {
  return path.split(/[.[\]]+/).filter(Boolean)
}

export function valueAt(root: Untyped, steps: string[]): unknown {
  return steps.reduce((value, step) => value?.[step], root)
}

function setAt(root: Untyped, [step = '', ...rest]: string[], value: unknown): void {
  if (step === '__proto__') return
  if (rest.length === 0) root[step] = value
  else {
    if (typeof root[step] !== 'object' || !root[step]) root[step] = /^\d+$/.test(rest[0] as string) ? [] : {}
    setAt(root[step], rest, value)
  }
}

function findTaroNode(node: Untyped, sid: string): Untyped {
  if (!node || node.sid === sid) return node
  return (node.cn || []).reduce(
    (found: unknown, child: unknown) => found || findTaroNode(child, sid),
    undefined,
  )
}

/** Returns a function that lists the current page, followed by its components. */
export function followPageData(kernel: Kernel, onChange: () => void): () => ViewData[] {
  const views = new WeakMap<object, ViewData>()
  const componentsOf = new WeakMap<object, Set<ViewData>>()
  /** Components whose page is not known yet. A component is created before `getCurrentPages` lists its page. */
  const unplaced = new Set<ViewData>()
  const pageOf = new WeakMap<ViewData, object>()
  let lastId = 0

  function place(): void {
    unplaced.forEach((view) => {
      const { instance } = view
      const pageId = instance.getPageId?.()
      const byId = (page: Untyped): boolean =>
        page === instance || (!!pageId && page.getPageId?.() === pageId)
      const page = instance.$page || getCurrentPages().find(byId) || (!pageId && currentPage())
      if (!page) return
      unplaced.delete(view)
      pageOf.set(view, page)
      if (page !== instance) componentsOf.set(page, (componentsOf.get(page) || new Set<ViewData>()).add(view))
    })
  }

  function set(view: ViewData, path: string, given: unknown): void {
    const steps = stepsOf(path)
    const value = blankTyped(
      kernel.masker,
      view.blanked,
      steps.join('.'),
      jsonCopy(given),
      valueAt(view.data, steps),
    )
    // Taro's CustomWrapper sets its own part of the page's tree.
    const sid = steps[0] === 'i' && view.instance.data.i?.sid
    const page = sid && views.get(pageOf.get(view) || currentPage() || {})
    const node = page && findTaroNode(page.data.root, sid)
    if (value === undefined) return
    if (node) setAt(node, steps.slice(1), value)
    else setAt(view.data, steps, value)
    if (node) page.changed.add('root')
    else view.changed.add(steps[0] as string)
  }

  /**
   * Starts tracking an instance's data. A component's `properties` are skipped, since they come from its parent's data.
   */
  function follow(instance: Untyped, properties?: object): ViewData | undefined {
    if (!instance || views.has(instance) || isOwnCard(instance)) return views.get(instance)
    const view: ViewData = { id: ++lastId, instance, data: {}, changed: new Set(), blanked: new Map() }
    views.set(instance, view)
    for (const key of Object.keys(instance.data || {}))
      if (!properties || !(key in properties)) set(view, key, instance.data[key])
    const isFollowed = tryPatch(kernel, instance, 'setData', ({ args: [changes] }) => {
      for (const path of Object.keys(changes || {})) set(view, path, changes[path])
      onChange()
    })
    if (!isFollowed)
      kernel.record('blind', 'screen', { subject: 'setData', why: 'the host does not allow it' })
    // Alipay's way to change a list.
    tryPatch(kernel, instance, '$spliceData', ({ args: [changes] }) => () => {
      for (const path of Object.keys(changes)) set(view, path, valueAt(instance.data, stepsOf(path)))
      onChange()
    })
    return view
  }

  function forget(instance: object): void {
    const view = views.get(instance)
    if (!view) return
    unplaced.delete(view)
    componentsOf.get(pageOf.get(view) || {})?.delete(view)
    onChange()
  }

  function followedPage(options: object): object {
    const copy = copyOf(options)
    for (const name of ['onLoad', 'onShow'])
      kernel.patch(copy, name, ({ receiver }) => {
        follow(receiver)
        onChange()
      })
    return copy
  }

  function followedComponent(options: Untyped): object {
    const copy = copyOf(options)
    if (copy.lifetimes) copy.lifetimes = copyOf(copy.lifetimes)
    const on = (name: string, listener: (instance: object) => void): void => {
      const owner = copy.lifetimes?.[name] ? copy.lifetimes : copy
      owner[name] ||= doNothing
      kernel.patch(owner, name, ({ receiver }) => listener(receiver))
    }
    const begin = (instance: object): void => {
      const view = follow(instance, options.properties)
      if (!view || pageOf.has(view)) return
      unplaced.add(view)
      onChange()
    }
    // The first name is WeChat's and Douyin's, and the second is Alipay's.
    for (const name of ['created', 'didMount']) on(name, begin)
    for (const name of ['detached', 'didUnmount']) on(name, forget)
    return copy
  }

  const withOptions = (register: typeof Page, change: (options: object) => object): typeof Page =>
    observed(
      register,
      (call) => {
        if (call.args[0]) call.args = [change(call.args[0]), ...call.args.slice(1)]
      },
      kernel.guard,
    )
  Page = withOptions(Page, followedPage)
  Component = withOptions(Component, followedComponent)

  return () => {
    place()
    const page = follow(currentPage())
    return page ? [page, ...Array.from(componentsOf.get(page.instance) || [])] : []
  }
}
