/**
 * The build substitutes this for the global `performance`. The probe saves only a scope's own properties, and
 * in a worker `performance` is inherited.
 */
declare const window: WorkerGlobalScope

export const performance: Performance = Reflect.get(window, 'performance')
