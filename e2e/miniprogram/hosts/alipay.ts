import { answer, checkButtons, LOGIN_CODE, parsed, reply, type System } from './system.ts'

type My = typeof my
type First<Name extends keyof My> = My[Name] extends (first: infer Options, ...rest: never[]) => unknown
  ? NonNullable<Options>
  : never
type Result<Name extends keyof My> = My[Name] extends (...args: never[]) => infer Value
  ? Partial<Value>
  : never

const FAILURES = {
  domain: [11, '[API 调用] 请配置安全域名'],
  background: [12, '网络出错'],
  network: [12, '网络出错'],
  abort: [20, '请求已被停止'],
} as const

export const alipay = (system: System) =>
  ({
    SDKVersion: '2.10.0',
    isIDE: system.isSimulator,
    request({ url, method, headers, data, dataType = 'json', success, fail, complete }: First<'request'>) {
      const failWith = (error: { error: number; errorMessage: string }, more?: object): void => {
        for (const callback of [fail, complete]) callback?.({ ...error, ...more })
      }
      return system.http({ url, method, headers, data }, (exchange) => {
        if ('failure' in exchange) {
          const { failure } = exchange
          if (failure === 'timeout')
            return failWith(
              { error: 14, errorMessage: 'JSON parse data error' },
              { status: 13, data: '请求超时异常' },
            )
          if (failure === 'domain' && system.isSimulator)
            return failWith({ error: 11, errorMessage: '无权跨域调用' })
          return failWith({ error: FAILURES[failure][0], errorMessage: FAILURES[failure][1] })
        }
        const body = dataType === 'json' ? parsed(exchange.text) : exchange.text
        const response = { status: exchange.status, headers: exchange.headers, data: body }
        if (exchange.status >= 400)
          return failWith({ error: 19, errorMessage: 'http status error' }, response)
        if (dataType === 'json' && body === exchange.text)
          return failWith({ error: 14, errorMessage: 'JSON parse data error' }, response)
        reply(success, response)
        reply(complete, response)
      })
    },
    getAuthCode: (options: First<'getAuthCode'> = {}) =>
      answer(system, 'login', options, () => ({ result: { authCode: LOGIN_CODE } })),
    // A cancelled payment calls `success`, and only the result code shows the cancellation.
    tradePay: (options: First<'tradePay'>) =>
      answer(system, 'pay', options, (isRefused) => ({
        result: { resultCode: isRefused ? '6001' : '9000' },
      })),
    navigateTo: (options: First<'navigateTo'>) =>
      answer(system, 'navigateTo', options, () =>
        system.navigate(options.url) ? { result: {} } : { failure: { error: 1, errorMessage: '页面不存在' } },
      ),
    showToast: (options: First<'showToast'>) => answer(system, 'showToast', options, () => ({ result: {} })),
    getStorage: (options: First<'getStorage'>) =>
      answer(system, 'getStorage', options, () => ({
        result: { data: system.storage.get(options.key) ?? null },
      })),
    setStorage: (options: First<'setStorage'>) =>
      answer(system, 'setStorage', options, () =>
        system.store(options.key, options.data)
          ? { result: {} }
          : { failure: { error: 12, errorMessage: '存储总大小达到上限' } },
      ),
    clearStorageSync: () => system.storage.clear(),
    getStorageSync: ({ key }: First<'getStorageSync'>): Result<'getStorageSync'> => ({
      data: system.storage.get(key) ?? null,
    }),
    setStorageSync({ key, data }: First<'setStorageSync'>): Result<'setStorageSync'> {
      system.require(typeof key === 'string', 'storage takes {key, data}')
      return system.store(key, data)
        ? { success: true }
        : { success: false, error: 12, errorMessage: '存储总大小达到上限' }
    },
    removeStorageSync: ({ key }: First<'removeStorageSync'>) => void system.storage.delete(key),
    getStorageInfoSync: (): Result<'getStorageInfoSync'> => ({ keys: [...system.storage.keys()] }),
    getAccountInfoSync: system.isSimulator
      ? undefined
      : (): Result<'getAccountInfoSync'> => ({
          miniProgram: { appId: '2021', envVersion: system.build, version: '' },
        }),
    getSystemInfoSync: (): Result<'getSystemInfoSync'> => ({
      model: 'Pixel 7',
      system: '15',
      platform: 'Android',
      language: system.language as 'en',
      version: '10.6.0',
      fontSizeSetting: 18,
      windowWidth: 412,
      windowHeight: 820,
      screenWidth: 412,
      screenHeight: 915,
      pixelRatio: 3,
    }),
    confirm({ title, content, confirmButtonText, cancelButtonText, success }: First<'confirm'>) {
      const choices = checkButtons(system, confirmButtonText, cancelButtonText)
      system.show({ kind: 'modal', text: `${title}\n${content}`, choices }, (index) =>
        reply(success, { confirm: index === 0 }),
      )
    },
    prompt({ title, success }: First<'prompt'>) {
      system.show({ kind: 'prompt', text: title, choices: [] }, (text) =>
        reply(success, { ok: text !== undefined, inputValue: String(text ?? '') }),
      )
    },
    showActionSheet({ items, success }: First<'showActionSheet'>) {
      system.show({ kind: 'sheet', text: '', choices: items }, (index = -1) =>
        reply(success, { index: Number(index) }),
      )
    },
    scan({ success, fail }: First<'scan'>) {
      system.show({ kind: 'scan', text: '', choices: [] }, (text) =>
        text === undefined
          ? reply(fail, { error: 10 })
          : reply(success, { code: String(text), result: String(text) }),
      )
    },
    reLaunch: ({ url }: First<'reLaunch'>) => system.relaunch(url),
    onAppShow: (listener: First<'onAppShow'>) => system.on('show', listener),
    onAppHide: (listener: First<'onAppHide'>) => system.on('hide', listener),
    onError: (listener: First<'onError'>) =>
      system.onError((error) => listener(error.message, String(error.stack))),
    onUnhandledRejection: (listener: First<'onUnhandledRejection'>) =>
      system.onRejection((reason, promise) => listener({ reason, promise })),
  }) satisfies Partial<Record<keyof My, unknown>>
