/** The build puts this in place of the global. It saves only a scope's own values, and a worker inherits this one. */
declare const window: WorkerGlobalScope

export const performance: Performance = Reflect.get(window, 'performance')
