// biome-ignore lint/suspicious/noExplicitAny: any global may be asked for
type Untyped = any
declare const window: Untyped

/**
 * Saves the globals that `paths` names, before the page can replace or shadow them. The build puts this
 * function at the top of each script for a page, and rewrites the script's globals to use its result. The
 * function must therefore be self-contained.
 */
export function saveGlobals(paths: string, role: 'alone' | 'probe' | 'module'): object {
  // `tapline/h5` is also imported on servers.
  const global = typeof window === 'undefined' ? (globalThis as Untyped) : window
  // A module loads after the app has run, so it starts from what the probe saved.
  const earlier = (role === 'module' && global.__taplineGlobals) || {}
  const objects: ObjectConstructor = earlier.Object || global.Object
  const saved = objects.create(null)

  function describe(owner: Untyped, key: string): PropertyDescriptor | undefined {
    return (
      owner && (objects.getOwnPropertyDescriptor(owner, key) || describe(objects.getPrototypeOf(owner), key))
    )
  }

  function ofWindow(name: string): PropertyDescriptor {
    // A property that the window inherits is either a method, or an element with that id, which must be ignored.
    const own = objects.getOwnPropertyDescriptor(global, name)
    return own || { value: typeof global[name] === 'function' ? global[name] : undefined }
  }

  function save(path: string): PropertyDescriptor {
    const [name, key] = path.split('.') as [string, string?]
    const owner = key ? earlier[name] || global[name] : global
    // A named element shadows the document's member of the same name, so read from the prototype.
    const holder = name === 'document' && owner ? objects.getPrototypeOf(owner) : owner
    const { get, value } = (key ? describe(holder, key) : ofWindow(name)) || {}
    // The getter is kept, since such values as `innerWidth` change.
    if (get) return { get: get.bind(owner) }
    if (path === 'JSON.stringify') return { value: withoutInheritedToJson(value) }
    return { value: key && typeof value === 'function' ? value.bind(owner) : value }
  }

  /** Makes `stringify` ignore the `toJSON` that some old libraries add to every array or object. */
  function withoutInheritedToJson(stringify: Untyped): unknown {
    function asItWas(this: Untyped, key: string): unknown {
      return this[key]
    }
    return (value: unknown, replacer: unknown, space: unknown) =>
      stringify(value, replacer || ('toJSON' in [] ? asItWas : undefined), space)
  }

  for (const path of `Object ${paths}`.split(' ')) {
    if (path in saved) continue
    objects.defineProperty(saved, path, objects.getOwnPropertyDescriptor(earlier, path) || save(path))
  }
  if (role === 'probe' && global.document && !global.__taplineGlobals)
    objects.defineProperty(global, '__taplineGlobals', { value: saved })
  return saved
}
