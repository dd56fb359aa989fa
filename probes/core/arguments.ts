/** Reading an argument can run the app's code or exhaust an iterator. So each is read once, and the result is passed on. */

const FETCH_OPTIONS =
  'body cache credentials duplex headers integrity keepalive method mode priority redirect referrer referrerPolicy signal'

type Fields = Record<string, unknown>

function isObject(value: unknown): value is Fields {
  return Object(value) === value
}

function textIfObject(value: unknown): unknown {
  return isObject(value) ? `${value}` : value
}

/** A substitute argument that makes the browser throw the error that reading the real argument threw. */
function throwing(error: unknown): object {
  return {
    toString() {
      throw error
    },
  }
}

/** Converts an argument to a string once, as the browser would. Returns undefined if the conversion throws. */
export function takeText(args: unknown[], index: number): string | undefined {
  try {
    if (index < args.length) args[index] = textIfObject(args[index])
    return String(args[index])
  } catch (error) {
    args[index] = throwing(error)
    return undefined
  }
}

/** Checks a built-in type by its tag. Unlike `instanceof`, this also works for an object from another frame. */
export function isOfType(value: unknown, type: string): boolean {
  return Object.prototype.toString.call(value) === `[object ${type}]`
}

/** Makes the arguments of `fetch` safe to read again. If reading them throws, it returns false and `fetch` will reject. */
export function takeFetchArguments(args: unknown[], isRequest: boolean): boolean {
  try {
    if (!isRequest && args.length > 0) args[0] = textIfObject(args[0])
    if (isObject(args[1])) args[1] = copyOptions(args[1])
    return true
  } catch (error) {
    args.splice(0, args.length, throwing(error))
    return false
  }
}

function copyOptions(given: Fields): Fields {
  const known = FETCH_OPTIONS.split(' ')
  const options: Fields = {}
  // Another library's wrapper may have options of its own.
  for (const key of Reflect.ownKeys(given)) {
    if (known.indexOf(key as string) < 0)
      Object.defineProperty(options, key, Object.getOwnPropertyDescriptor(given, key) as PropertyDescriptor)
  }
  for (const key of known) {
    const value = given[key]
    if (value !== undefined) options[key] = value
  }
  if (options.method) options.method = textIfObject(options.method)
  if (isObject(options.headers)) options.headers = copyHeaders(options.headers)
  return options
}

function copyHeaders(headers: Fields): unknown {
  if (isOfType(headers, 'Headers')) return headers
  if (isIterable(headers))
    return Array.from(headers, (pair) => (isIterable(pair) ? Array.from(pair, textIfObject) : pair))
  const copy: Fields = {}
  for (const name of Object.keys(headers)) copy[name] = textIfObject(headers[name])
  return copy
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return isObject(value) && Symbol.iterator in value
}
