import { spawnSync } from 'node:child_process'
import { CLI, expect } from '../rig/index.ts'
import { timed } from './measure.ts'

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

/** Both contenders are started in the same way, with no setting that would slow Node itself. */
export function node(project, ...args) {
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: project.root,
    env: { PATH: process.env.PATH, TAPLINE_HOME: project.home },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  expect([0, 6], String(stderr)).toContain(status)
  return String(stderr)
}

export const command =
  (project, ...args) =>
  () =>
    timed(() => node(project, CLI, ...args))

export const peakMegabytes = (project, ...args) =>
  Number(node(project, '--import', PEAK, CLI, ...args)) / 1024
