// `npm run soak [seed]`: the long form of the soak test, whose short form is part of `npm test`.
import { build, installPackages, run, tool } from './run.js'

const [seed = '1'] = process.argv.slice(2)
if (!/^[1-9]\d{0,8}$/.test(seed)) {
  console.error('The seed is a whole number above zero, as in: npm run soak 7')
  process.exit(2)
}
installPackages()
build()
run([...tool('@playwright/test', 'playwright'), 'test', 'soak.spec.ts'], {
  env: { ...process.env, SOAK_SEED: seed },
})
