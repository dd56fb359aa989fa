// `npm run test:frameworks`: builds real uni-app and Taro projects with the probe in them. They are slow to install.
import { join } from 'node:path'
import { build, installPackages, ROOT, run, tool } from './run.js'

const frameworks = join(ROOT, 'e2e', 'miniprogram', 'frameworks')

installPackages()
installPackages(join(frameworks, 'uni-app'))
// This lockfile has Taro's native binding for Linux x64 only, and `npm ci` refuses that.
installPackages(join(frameworks, 'taro'), { isLockWhole: false })
build()
run([...tool('@playwright/test', 'playwright'), 'test', '--config', frameworks, ...process.argv.slice(2)])
