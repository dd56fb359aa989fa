/** Hides the differences between WeChat, Alipay and Douyin. */

export type PlatformName = 'wechat' | 'alipay' | 'douyin'
// biome-ignore lint/suspicious/noExplicitAny: each vendor types these in its own way, and the tests' hosts hold them to that
export type Untyped = any
/** `wx`, `my` or `tt`. */
export type Host = Record<string, Untyped>

/** Each dialog calls `done` once, with undefined if it was dismissed or could not be shown. */
export interface Vendor {
  /** Such as `develop`, `trial` or `release`. */
  build(): string | undefined
  system(): Untyped
  read(key: string): unknown
  /** May also throw. */
  write(key: string, value: string): boolean
  remove(key: string): void
  /** A button's text may be four characters at most. */
  confirm(
    title: string,
    content: string,
    buttons: [yes: string, no: string],
    done: (yes?: boolean) => void,
  ): void
  choose(items: string[], done: (index?: number) => void): void
  prompt?: ((title: string, done: (text?: string) => void) => void) | undefined
  scan(done: (text?: string) => void): void
}

/** Where the probe runs. */
export interface Surroundings {
  platform: PlatformName
  /** The host object that the app calls, and that modules patch. */
  host: Host
  /** The same functions from before any patch, for the probe's own calls. */
  own: Host
  vendor: Vendor
}

export function createVendor(platform: PlatformName, host: Host): Vendor {
  const sync = (method: string): Untyped => host[method]?.() || {}

  function ask(method: string, options: object, field: string, done: (value?: Untyped) => void): void {
    const fail = (): void => done()
    if (host[method])
      host[method](Object.assign({ success: (reply: Untyped) => done(reply[field]), fail }, options))
    else fail()
  }

  const common: Vendor = {
    build: () => sync('getAccountInfoSync').miniProgram?.envVersion,
    system: () => sync('getSystemInfoSync'),
    read: (key) => host.getStorageSync(key),
    write(key, value) {
      host.setStorageSync(key, value)
      return true
    },
    remove: (key) => host.removeStorageSync(key),
    confirm: (title, content, [confirmText, cancelText], done) =>
      ask('showModal', { title, content, confirmText, cancelText }, 'confirm', done),
    choose: (itemList, done) => ask('showActionSheet', { itemList }, 'tapIndex', done),
    scan: (done) => ask('scanCode', {}, 'result', done),
  }

  const own: Record<PlatformName, Partial<Vendor>> = {
    wechat: {
      // `getSystemInfoSync` still works, but logs a warning.
      system: host.getDeviceInfo
        ? () => Object.assign({}, sync('getWindowInfo'), sync('getAppBaseInfo'), sync('getDeviceInfo'))
        : common.system,
      prompt: (title, done) => ask('showModal', { title, editable: true }, 'content', done),
    },
    alipay: {
      // The IDE has no `getAccountInfoSync`.
      build: () => (host.isIDE ? 'develop' : common.build()),
      system() {
        const info = sync('getSystemInfoSync')
        const about = { system: `${info.platform} ${info.system}`, SDKVersion: host.SDKVersion }
        return Object.assign({}, info, about, host.isIDE && { platform: 'devtools' })
      },
      read: (key) => host.getStorageSync({ key }).data,
      write: (key, data) => !host.setStorageSync({ key, data })?.error,
      remove: (key) => host.removeStorageSync({ key }),
      confirm: (title, content, [confirmButtonText, cancelButtonText], done) =>
        ask('confirm', { title, content, confirmButtonText, cancelButtonText }, 'confirm', done),
      choose: (items, done) => ask('showActionSheet', { items }, 'index', done),
      prompt: (title, done) => ask('prompt', { title }, 'inputValue', done),
      scan: (done) => ask('scan', {}, 'code', done),
    },
    douyin: { build: () => sync('getEnvInfoSync').microapp?.envType },
  }
  return Object.assign({}, common, own[platform])
}

export interface Outcome {
  /** Set whenever the server replied. Alipay calls a 4xx or 5xx a failure, and the others a success. */
  status?: number | undefined
  headers?: unknown
  body?: unknown
  error?: string | undefined
}

/** Normalises the argument of a request's `success` or `fail` callback. */
export function outcomeOf(result: Untyped): Outcome {
  const { status, statusCode, headers, header, data, error, errMsg, errorMessage } = result || {}
  // When no server replied, Alipay may put its own code in `status` and the cause in `data`, as 13 for a time-out.
  if (status > 0 && status < 100) return { error: `${data || errorMessage} (${status})` }
  if (status > 0 || statusCode)
    return { status: status || statusCode, headers: headers || header, body: data }
  return { error: errMsg || (error ? `${errorMessage} (${error})` : 'failed') }
}
