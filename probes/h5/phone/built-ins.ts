/**
 * The property names of each built-in before the app's polyfills ran.
 * A prototype's names are listed under its constructor.
 */
export type BuiltIns = Record<string, PropertyKey[]>

const OWNERS = 'window Object Array String Promise Set Intl URL AbortSignal Element Crypto Navigator'

export function noteBuiltIns(): BuiltIns {
  const builtIns: BuiltIns = {}
  for (const name of OWNERS.split(' ')) {
    const owner = Object(Reflect.get(window, name))
    builtIns[name] = Reflect.ownKeys(owner).concat(Reflect.ownKeys(Object(owner.prototype)))
  }
  return builtIns
}
