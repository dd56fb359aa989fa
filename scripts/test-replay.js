// `npm run test:replay`: replays each phone-only bug of the sample app ten times, and prints how long that took.
import { build, installPackages, run, tool } from './run.js'

installPackages()
build()
run(
  [
    ...tool('@playwright/test', 'playwright'),
    'test',
    'bugs.spec.ts',
    '--workers=1',
    ...process.argv.slice(2),
  ],
  {
    env: { REPLAY_ROUNDS: '10', ...process.env },
  },
)
