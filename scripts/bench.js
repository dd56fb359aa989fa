// `npm run bench`: measures Tapline beside its peers. docs/performance.md gives the method.
import { join } from 'node:path'
import { attempt, build, installPackages, ROOT, run, tool } from './run.js'

const folder = join(ROOT, 'e2e', 'bench')
installPackages()
installPackages(join(folder, 'peers'))
build()

// One peer listens on every interface, so everything runs in a network of its own that has only loopback.
const isolated = ['unshare', '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']
if (!attempt([...isolated, 'true'])) {
  console.error('The benchmarks need Linux, with user namespaces and the ip command (iproute2).')
  process.exit(1)
}
run([
  ...isolated,
  ...tool('@playwright/test', 'playwright'),
  'test',
  '--config',
  folder,
  ...process.argv.slice(2),
])
