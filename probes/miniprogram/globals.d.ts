/** The globals that the probe uses. Some hosts hide the global object, so each is used by its bare name. */

declare const console: { warn(text: string): void }
declare function setTimeout(callback: () => void, ms: number): number
declare function clearTimeout(timer: number): void
declare function getCurrentPages(): { route?: string; __route__?: string; options?: Record<string, string> }[]
declare let Page: (options: object) => unknown
declare let Component: (options: object) => unknown
declare let App: (options: object) => unknown
declare let Behavior: (options: object) => unknown
declare let Mixin: (options: object) => unknown
/** Exists only in a Taro build, whose bundler binds this name to Taro's own tree of elements. */
declare const document: { getElementById(id: string): unknown }
