// Takes the probes under their size limits, which the bundler's own minifier does not reach.
import { minify } from 'uglify-js'

/** Properties that the probe defines and look.js uses too. */
export const SHARED_PROPERTIES = 'after clock emit guard onFlush onView record'.split(' ')

/**
 * Properties that only the probe's own objects have. Never list one that is on the wire, in an event's data,
 * in storage, or that the probe uses on an object of the browser's.
 */
export const PRIVATE_PROPERTIES = `
  accent acknowledge adopt answer bad beacon button cardModel describe deviceKey end expects extension field finish
  good hide hold ink isAlone isEmpty isFrame isPaused isSecretKey json known link loadLook masker nextRequest onPause onQueued
  onState openSocket outbox own pack paper parcel post randomId receipt reconnect recordError release request rest
  resume salt save sendOnly setLink setPaused setView soft solid soon storage storageChanged storageKey styles
  subscribe suspend text theme toggle transport update wasDragged write`
  .trim()
  .split(/\s+/)

/** The mini-program probe's own. Its components read `text` and `look`, and a host's objects have `request`. */
const MINI_PROGRAM_PROPERTIES = [
  ...[...SHARED_PROPERTIES, ...PRIVATE_PROPERTIES].filter((name) => !['text', 'request'].includes(name)),
  ...'attach choose isBlocked moveTo onBlocked probe read relay remove report schedule send sendBeacon start vendor'.split(
    ' ',
  ),
]

const COMPRESS = {
  passes: 3,
  hoist_funs: true,
  comparisons: false,
  inline: 1,
  sequences: false,
  keep_fargs: false,
  pure_getters: true,
}

/** @type {(scripts: {probe: string, look: string}) => {probe: string, look: string}} */
export function shrink({ probe, look }) {
  // Shared, so that both scripts get the same new names.
  const nameCache = {}

  /** @type {(script: string, names: string[], compress: object | false) => string} */
  function rename(script, names, compress) {
    const properties = { builtins: true, domprops: true, regex: new RegExp(`^(${names.join('|')})$`) }
    const { code, error } = minify(script, { compress, nameCache, mangle: { properties } })
    if (error) throw error
    return code
  }

  return {
    probe: rename(probe, [...SHARED_PROPERTIES, ...PRIVATE_PROPERTIES], COMPRESS),
    look: rename(look, SHARED_PROPERTIES, false),
  }
}

/** @type {(script: string) => string} */
export function shrinkMiniProgram(script) {
  const regex = new RegExp(`^(${MINI_PROGRAM_PROPERTIES.join('|')})$`)
  const properties = { builtins: true, domprops: true, regex }
  const { code, error } = minify(script, {
    module: true,
    compress: { ...COMPRESS, sequences: true },
    mangle: { properties },
  })
  if (error) throw error
  return code
}
