// npm runs this in a clone: after `npm ci`, before `npm pack`, and on the way to an install from git.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { build, installPackages, ROOT } from './run.js'

installPackages()
build()
undoLinkToClone()

/**
 * For `npm install -g git+…`, npm first installs the clone's build tools. That step inherits `-g`, so it links the
 * global package to the clone, which npm then deletes. With an empty folder there, the real install succeeds.
 */
function undoLinkToClone() {
  const { npm_config_global, npm_config_location, npm_config_global_prefix, _PACOTE_NO_PREPARE_ } =
    process.env
  const isGlobal = npm_config_global === 'true' || npm_config_location === 'global'
  if (
    !isGlobal ||
    !npm_config_global_prefix ||
    _PACOTE_NO_PREPARE_ ||
    !basename(ROOT).startsWith('git-clone')
  )
    return
  const installed = join(
    npm_config_global_prefix,
    process.platform === 'win32' ? '' : 'lib',
    'node_modules',
    'tapline',
  )
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!isLink || realpathSync(installed) !== realpathSync(ROOT)) return
  unlinkSync(installed)
  mkdirSync(installed)
}
