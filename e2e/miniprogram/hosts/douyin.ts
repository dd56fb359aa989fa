import { answer, checkButtons, LOGIN_CODE, parsed, reply, type System } from './system.ts'

// The typings declare the action sheet, but leave it off `tt`.
type Tt = typeof tt & typeof import('@douyin-microapp/typings/api/action-sheet')
type First<Name extends keyof Tt> = Tt[Name] extends (first: infer Options) => unknown
  ? NonNullable<Options>
  : never
type Result<Name extends keyof Tt> = Tt[Name] extends (...args: never[]) => infer Value
  ? Partial<Value>
  : never

const FAILURES = {
  domain: 'url is not valid domain',
  background: 'app in background',
  network: 'network unavailable',
  abort: 'abort',
  timeout: 'timeout',
}

/** Douyin's typings declare no promises, so its APIs take only callbacks. */
const callBack: typeof answer = (system, api, callbacks, work) => answer(system, api, callbacks, work, false)

export const douyin = (system: System) =>
  ({
    request({ url, method, header, data, dataType = 'json', success, fail, complete }: First<'request'>) {
      return system.http({ url, method, headers: header, data }, (exchange) => {
        if ('failure' in exchange) {
          for (const callback of [fail, complete])
            callback?.({ errMsg: `request:fail ${FAILURES[exchange.failure]}` })
          return
        }
        const body = dataType === 'json' ? parsed(exchange.text) : exchange.text
        for (const callback of [success, complete])
          callback?.({
            statusCode: exchange.status,
            header: exchange.headers,
            data: body,
            errMsg: 'request:ok',
          })
      })
    },
    login: (options: First<'login'> = {}) =>
      callBack(system, 'login', options, () => ({ result: { code: LOGIN_CODE, errMsg: 'login:ok' } })),
    // A cancelled payment calls `success`, and only the result code shows the cancellation.
    pay: (options: First<'pay'>) =>
      callBack(system, 'pay', options, (isRefused) => ({
        result: { code: isRefused ? 4 : 0, errMsg: 'pay:ok' },
      })),
    navigateTo: (options: First<'navigateTo'>) =>
      callBack(system, 'navigateTo', options, () =>
        system.navigate(options.url)
          ? { result: { errMsg: 'navigateTo:ok' } }
          : { failure: { errMsg: 'navigateTo:fail page is not found' } },
      ),
    showToast: (options: First<'showToast'>) =>
      callBack(system, 'showToast', options, () => ({ result: { errMsg: 'showToast:ok' } })),
    getStorage: (options: First<'getStorage'>) =>
      callBack(system, 'getStorage', options, () =>
        system.storage.has(options.key)
          ? { result: { data: system.storage.get(options.key) as string, errMsg: 'getStorage:ok' } }
          : { failure: { errMsg: 'getStorage:fail data not found' } },
      ),
    setStorage: (options: First<'setStorage'>) =>
      callBack(system, 'setStorage', options, () =>
        system.store(options.key, options.data)
          ? { result: { errMsg: 'setStorage:ok' } }
          : { failure: { errMsg: 'setStorage:fail exceed storage max size' } },
      ),
    clearStorageSync: () => system.storage.clear(),
    getStorageSync: (key: First<'getStorageSync'>) => system.storage.get(key) ?? '',
    setStorageSync(key: string, value: unknown) {
      if (!system.store(key, value)) throw new Error('setStorageSync:fail exceed storage max size')
    },
    removeStorageSync: (key: First<'removeStorageSync'>) => void system.storage.delete(key),
    getStorageInfoSync: (): Result<'getStorageInfoSync'> => ({ keys: [...system.storage.keys()] }),
    getEnvInfoSync: (): Result<'getEnvInfoSync'> => ({
      microapp: {
        appId: 'tt0',
        mpVersion: '',
        envType: system.build === 'release' ? 'production' : 'preview',
      },
    }),
    getSystemInfoSync: (): Result<'getSystemInfoSync'> => ({
      model: 'Mi 14',
      system: 'Android 15',
      platform: 'android',
      SDKVersion: '3.40.0',
      appName: 'Toutiao',
      version: '9.9.0',
      windowWidth: 393,
      windowHeight: 800,
      screenWidth: 412,
      screenHeight: 915,
      pixelRatio: 3,
    }),
    showModal({ title, content, confirmText, cancelText, success }: First<'showModal'>) {
      const choices = checkButtons(system, confirmText, cancelText)
      system.show({ kind: 'modal', text: `${title}\n${content}`, choices }, (index) =>
        reply(success, { confirm: index === 0, cancel: index !== 0 }),
      )
    },
    showActionSheet({ itemList, success, fail }: First<'showActionSheet'>) {
      system.show({ kind: 'sheet', text: '', choices: itemList }, (index) =>
        index === undefined
          ? reply(fail, { errMsg: 'showActionSheet:fail cancel' })
          : reply(success, { tapIndex: Number(index) }),
      )
    },
    scanCode({ success, fail }: First<'scanCode'>) {
      system.show({ kind: 'scan', text: '', choices: [] }, (text) =>
        text === undefined
          ? reply(fail, { errMsg: 'scanCode:fail cancel' })
          : reply(success, { result: String(text) }),
      )
    },
    reLaunch: ({ url }: First<'reLaunch'>) => system.relaunch(url),
    onAppShow: (listener: First<'onAppShow'>) => system.on('show', listener),
    onAppHide: (listener: First<'onAppHide'>) => system.on('hide', () => listener()),
    onError: (listener: First<'onError'>) =>
      system.onError((error) => listener(`${error.message}\n${error.stack}`)),
    onUnhandledRejection: (listener: First<'onUnhandledRejection'>) =>
      system.onRejection((reason, promise) => listener({ reason, promise })),
  }) satisfies Partial<Record<keyof Tt, unknown>>
