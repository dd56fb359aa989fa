import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import vm from 'node:vm'
import { alipay } from './hosts/alipay.ts'
import { douyin } from './hosts/douyin.ts'
import { wechat } from './hosts/wechat.ts'

export const PLATFORMS = {
  wechat: { create: wechat, host: 'wx', template: 'wxml', tap: 'catch:tap', input: 'bind:input' },
  alipay: { create: alipay, host: 'my', template: 'axml', tap: 'catchTap', input: 'onInput' },
  douyin: { create: douyin, host: 'tt', template: 'ttml', tap: 'catchtap', input: 'bindinput' },
}
/** The URL that each host gives one of the app's files in a stack trace. A real phone may name a bundle instead. */
const ADDRESSES = {
  wechat: (path, { isSimulator }) =>
    isSimulator ? `http://127.0.0.1:36394/appservice/${path}` : `https://usr/${path}`,
  alipay: (path) => `internal:///${path}`,
  douyin: (path) => path,
}
const LIFETIMES = {
  wechat: { start: ['created', 'attached', 'ready'], end: ['detached'] },
  alipay: { start: ['onInit', 'didMount'], end: ['didUnmount'] },
  douyin: { start: ['created', 'attached', 'ready'], end: ['detached'] },
}

/** Alipay calls behaviours mixins, and takes them as plain objects, without `Behavior()`. */
function behaviorsOf({ behaviors = [], mixins = [] }) {
  const definitions = [...behaviors.flatMap((behavior) => behavior.definition ?? []), ...mixins]
  return definitions.flatMap((definition) => [...behaviorsOf(definition), definition])
}

const copied = (data) => JSON.parse(JSON.stringify(data))

/** A key of `setData` may be a path, such as `items[0].price`. */
function setPath(data, path, value) {
  const [key, ...rest] = Array.isArray(path) ? path : path.split(/[.[\]]+/).filter(Boolean)
  if (rest.length === 0) data[key] = value
  else {
    data[key] ??= /^\d+$/.test(rest[0]) ? [] : {}
    setPath(data[key], rest, value)
  }
}

/**
 * Runs the mini program in `folder` as its host would: as CommonJS modules, with no web globals, no global
 * object and no `eval`. The phone's `compile` simulates an IDE that rewrites the modules, and `bundle` an IDE
 * that bundles them. Templates are not rendered. `extras` adds the host APIs that a framework's runtime needs.
 */
export function launch(platform, folder, phone, extras = {}) {
  const { create, host: hostName, template } = PLATFORMS[platform]
  const listeners = { show: [], hide: [], error: [], rejection: [] }
  const emit = (event, ...args) => listeners[event].map((listener) => listener(...args))
  const timers = new Set()
  const pages = []
  const definitions = new Map()
  const modules = new Map()
  const printed = []
  let isRunning = true
  let loading: string
  let app: object
  let time = 0

  const system = Object.assign(Object.create(phone), {
    on: (event, listener) => listeners[event].push(listener),
    onError: (listener) => listeners.error.push(listener),
    onRejection: (listener) => listeners.rejection.push(listener),
    http: (request, done) =>
      isRunning ? phone.http(request, (exchange) => isRunning && guarded(() => done(exchange))) : undefined,
    later: (api, done) => setImmediate(() => isRunning && guarded(() => done(phone.refuses.has(api)))),
    promise: (start) => new (vm.runInContext('Promise', context))(start),
    navigate: (url) => existsSync(join(folder, `${url.split('?')[0]}.js`)) && !!open(url),
    relaunch: (url) =>
      setImmediate(() => {
        while (pages.length > 0) back()
        open(url)
      }),
  })
  Object.defineProperty(system, 'isDebugging', {
    get: () => phone.isDebugging,
    set: (value) => Object.assign(phone, { isDebugging: value }),
  })
  // As in the real hosts, an API cannot be replaced by assignment.
  const host = {}
  for (const [name, value] of Object.entries({ ...extras, ...create(system) }))
    Object.defineProperty(host, name, { get: () => value, configurable: true, enumerable: true })

  const define = (options) => void definitions.set(loading, options)
  const print = (...args) => void printed.push(args)
  const globals = {
    [hostName]: host,
    console: { log: print, info: print, warn: print, error: print, debug: print },
    setTimeout(callback, ms) {
      if (!isRunning) return undefined
      const timer = setTimeout(() => timers.delete(timer) && guarded(callback), ms)
      timers.add(timer)
      return timer
    },
    clearTimeout: (timer) => timers.delete(timer) && clearTimeout(timer),
    App(options) {
      app = options
    },
    getApp: () => app,
    getCurrentPages: () => [...pages],
    Page: define,
    Component: define,
    Behavior: (options) => ({ definition: options }),
  }
  const context = vm.createContext(globals, { codeGeneration: { strings: false, wasm: false } })
  const isFramework = Object.keys(extras).length > 0
  vm.runInContext(
    isFramework ? 'var global = {}, navigator = { userAgent: "" }' : 'delete globalThis.globalThis',
    context,
  )

  function guarded(work) {
    try {
      work()
    } catch (error) {
      printed.push([error])
      emit('error', error)
    }
  }

  function load(stem) {
    const file = stem.endsWith('.js') ? stem : `${stem}.js`
    if (!modules.has(file)) {
      const module = { exports: {} }
      modules.set(file, module)
      const path = relative(folder, file).replaceAll('\\', '/')
      const code = readFileSync(file, 'utf8')
      const run = vm.compileFunction(phone.compile?.(code) ?? code, ['require', 'module', 'exports'], {
        parsingContext: context,
        filename: phone.bundle ?? ADDRESSES[platform](path, phone),
      })
      run((name) => load(join(dirname(file), name)), module, module.exports)
    }
    return modules.get(file).exports
  }

  const read = (path) =>
    existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8').replace(/^\ufeff/, '') : ''

  function instantiate(path, more) {
    loading = path
    load(join(folder, path))
    const options = definitions.get(path)
    const parts = [...behaviorsOf(options), options]
    const merged = (key) => Object.assign({}, ...parts.map((part) => part[key]))
    const instance = {
      ...options,
      ...merged('methods'),
      data: copied(merged('data')),
      is: path,
      updates: [],
      ...more,
    }
    instance.setData = (data, done) => {
      for (const [key, value] of Object.entries(data)) setPath(instance.data, key, value)
      instance.updates.push(data)
      if (done) setImmediate(done)
    }
    instance.live = (names) =>
      names.flatMap((name) => parts.map((part) => (part.lifetimes?.[name] ?? part[name])?.call(instance)))
    return instance
  }

  /** A page has the card only if its template has the tag and some config registers it. */
  function cardOf(route, page) {
    const registered = ['app', route].map(
      (name) => JSON.parse(read(`${name}.json`) || '{}').usingComponents?.['tapline-probe'],
    )
    const path = registered.find(Boolean)
    if (!path || !read(`${route}.${template}`).includes('<tapline-probe')) return undefined
    const stem = path.startsWith('/') ? path.slice(1) : join(dirname(route), path)
    const card = instantiate(stem, {
      ...{
        markup: read(`${stem}.${template}`),
        properties: {},
        __nodeId__: 1,
        __webviewId__: page.__webviewId__,
      },
      // How a component calls its page: by an event, or on Alipay by a prop.
      triggerEvent: (name, detail) => page[name]?.({ detail }),
      props: { onVI: (detail) => page.__l(detail) },
    })
    card.live(LIFETIMES[platform].start)
    return card
  }

  function open(url) {
    const [route, query] = url.slice(1).split('?')
    const options = Object.fromEntries(new URLSearchParams(query))
    const page = instantiate(route, {
      route,
      options,
      properties: {},
      triggerEvent() {},
      __nodeId__: 0,
      __webviewId__: ++time,
    })
    pages.push(page)
    page.live(['created', 'attached'])
    for (const name of ['onLoad', 'onShow', 'onReady']) page[name]?.(options)
    page.live(['ready'])
    page.card = cardOf(route, page)
    return page
  }

  function back() {
    pages.pop().card?.live(LIFETIMES[platform].end)
    pages.at(-1)?.onShow?.()
  }

  function fire(instance, handler, type, id, detail = {}, dataset = {}) {
    const target = { id, dataset }
    guarded(() => instance[handler]({ type, timeStamp: ++time, target, currentTarget: target, detail }))
  }

  load(join(folder, 'app'))
  app.onLaunch?.({ query: {} })
  emit('show', {})
  open(`/${JSON.parse(read('app.json')).pages[0]}`)

  return {
    ...{ host, globals, pages, printed, open, back, emit, fire, instantiate },
    /** What the top page's native card shows. */
    view: () => pages.at(-1).card?.data.view,
    /** Taps or types in the native card, through the handler that its template names in this dialect. */
    use(name, value?) {
      const { card } = pages.at(-1)
      const id = `tapline-${name}`
      if (name !== 'toggle' && !card.data.view.cells.some((cell) => cell.id === id))
        throw new Error(`The card shows no ${name}`)
      const event = value === undefined ? 'tap' : 'input'
      const [, handler] = new RegExp(` ${PLATFORMS[platform][event]}="(\\w+)"`).exec(card.markup)
      fire(card, handler, event, id, { value })
    },
    /** Ends the mini program with no lifecycle event, as a host does to one in the background. */
    kill() {
      isRunning = false
      for (const timer of timers) clearTimeout(timer)
      const { failure } = phone
      phone.cut('abort')
      phone.failure = failure
    },
  }
}
