// `npm run test:frameworks`: builds real uni-app and Taro projects with the probe in them. They are slow to install.
import { join } from 'node:path'
import { build, installPackages, ROOT, run, tool } from './run.js'

const frameworks = join(ROOT, 'e2e', 'miniprogram', 'frameworks')

installPackages()
for (const name of ['uni-app', 'taro']) installPackages(join(frameworks, name))
build()
run([...tool('@playwright/test', 'playwright'), 'test', '--config', frameworks, ...process.argv.slice(2)])
