// `npm start`: installs what is missing, builds, and runs the demo.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { build, installPackages, ROOT } from './run.js'

installPackages()
build()

// Run the demo in this process, so that Ctrl-C and other signals reach it.
const cli = join(ROOT, 'dist', 'cli.js')
process.argv.splice(1, 1, cli, 'demo')
await import(pathToFileURL(cli).href)
