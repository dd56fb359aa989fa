import { intercept } from '../../core/patch.ts'
import type { PlatformValues } from './sketch.ts'

export function browserValues(global: object, describe: PlatformValues['describe']): PlatformValues {
  const targets = watchProxies(global)
  return {
    describe,
    targetOf: (value) => targets.get(value),
    isOpaque: (value) => value instanceof Event || value === global,
    isEnginesError: (error) => Object.getPrototypeOf(error) === DOMException.prototype,
  }
}

/** Records each Proxy's target when the Proxy is constructed, since a Proxy cannot be detected afterwards. */
function watchProxies(global: object): WeakMap<object, object> {
  const targets = new WeakMap<object, object>()
  intercept(Proxy, 'revocable', {
    apply(revocable, receiver, args) {
      const made = Reflect.apply(revocable, receiver, args) as { proxy: object }
      targets.set(made.proxy, args[0])
      return made
    },
  })
  intercept(global, 'Proxy', {
    construct(Native, args) {
      const proxy = Reflect.construct(Native, args)
      targets.set(proxy, args[0])
      return proxy
    },
  })
  return targets
}
