/** What calls in a script are known to do, by name. A call that is not listed may do anything. */

const oneOf = (...patterns: string[]): RegExp =>
  new RegExp(`^(?:${patterns.join(' ').replaceAll(' ', '|')})$`)

/** The patterns from here to `OBSERVERS` match the whole name, such as `console.log`. */
export const LOGS = oneOf(
  String.raw`console\.\w+ (tapline|probe)\.log process\.stderr\.write performance\.(mark|measure)`,
  String.raw`(\w+\.)?_?(log|logger)\.(log|trace|debug|info|warn|error) _*(log|dbg|debug|(debug|dbg|agent)Log)`,
)
/** These calls count as logging if their text starts with `[tapline]`. */
export const LOGS_IF_TAGGED =
  /(log\w*|debug|dbg|trace|info|warn(ing)?|\berror|verbose|print\w*|stdout\.write)$/i
/** These calls count as logging only if they are given a probe's address or file. */
export const SENDS = oneOf(
  String.raw`fetch navigator\.sendBeacon axios\.post (wx|my|tt|uni|Taro)\.request`,
  String.raw`(.*\.)?(appendFile|appendFileSync|mkdirSync)`,
)
export const READS = oneOf(
  String.raw`JSON\.(stringify|parse) Math\.\w+ Date\.(now|parse) (performance\.)?now Number\.\w+ Array\.(from|isArray)`,
  String.raw`Object\.(keys|values|entries|fromEntries|is\w*|has\w+|get\w+) (util\.)?inspect path\.\w+`,
  String.raw`process\.(hrtime(\.bigint)?|cwd|uptime|memoryUsage) Buffer\.(from|byteLength) crypto\.randomUUID`,
  'String Number Boolean BigInt parseInt parseFloat isNaN isFinite structuredClone (en|de)codeURI(Component)?',
  'getComputedStyle getSelection matchMedia getCurrentPages toRaw unref',
)
export const CONSTRUCTS = oneOf(
  'Date Error Map Set WeakMap WeakSet URL URLSearchParams Blob Headers FormData',
)
export const OBSERVERS = oneOf('(Resize|Mutation|Intersection|Performance)Observer')

/** The remaining patterns match only the last part of the name. */
export const READING_METHODS = oneOf(
  'at slice concat split includes indexOf lastIndexOf startsWith endsWith substring substr charAt charCodeAt',
  'trim(Start|End)? pad(Start|End) repeat match test flat keys values entries has valueOf localeCompare',
  'to(String|Fixed|Precision|JSON|ISOString|LowerCase|UpperCase|Reversed|Locale[A-Za-z]*String) (is|has)[A-Z][A-Za-z]*',
  'get(UTC)?(FullYear|Month|Date|Day|Hours|Minutes|Seconds) get(Time|TimezoneOffset|Item|State|Header|StorageSync)',
  'get(Attribute|BoundingClientRect|PropertyValue|Elements?By[A-Za-z]+|Entries[A-Za-z]*|SystemInfoSync)',
  'querySelector(All)? closest matches contains composedPath elementFromPoint',
)
/** On objects with these names, `get` looks up a value. On anything else it may send a request or add a route. */
export const LOOKUP_NAMES = /(headers|params|query|cookies|formData|map|ById)$/i
export const LOOKUP_CLASSES = oneOf('Map WeakMap URLSearchParams Headers FormData')
export const BODY_METHODS = oneOf('text json blob arrayBuffer formData')
/** These call their first argument. */
export const VISITING_METHODS = oneOf(
  'map flatMap filter find(Last)?(Index)? some every reduce forEach toSorted',
)
export const CHANGING_METHODS = oneOf('push add set sort reverse')
export const COPYING_METHODS = oneOf('slice concat map filter split from keys values entries')
export const OBSERVER_METHODS = oneOf('observe unobserve disconnect')
export const PROMISE_METHODS = oneOf('then catch finally')
/** These run a function later. */
export const SCHEDULES = oneOf(
  'addEventListener on once setTimeout setInterval requestAnimationFrame queueMicrotask',
  'use(Layout)?Effect watch watchEffect on(Mount|Mounted|Unmounted|Updated|Destroy) [$]effect [$]?nextTick',
)
export const HARMLESS_MODULE = /^(node:)?(fs|fs\/promises|path|os|util|perf_hooks)$|^tapline\b/
