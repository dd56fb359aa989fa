import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isSnapshot } from '../film/helpers.ts'
import { test } from '../loop/shop.ts'
import { expect } from '../rig/index.ts'
import { workCase } from './case.ts'
import { commands, mcpTools, packageExports } from './declared.ts'
import { observeCommands, observeRoutes } from './observed.ts'

/** A tour for a person, a protocol, and other spellings of commands that are run. */
const NOT_RUN = [
  'demo',
  'mcp',
  'device screenshot',
  'device inspect',
  'device reload',
  'device storage',
  'device eval',
]

/** These fields appear only if a busy computer made one of two runs slower. The tests of `diff` and `replay` cover them. */
const BY_CHANCE = /^json (?:diff \.changes\[\]\.ms$|replay \.match\.part)/

async function readAndRepeat(command, tapline) {
  tapline.write('look.mjs', "export default ({ page }) => page.goto('/')")
  await Promise.all([
    command('status'),
    command('qr'),
    command('device', 'list'),
    command('logs', '--name', 'checkout.submit'),
    command('show', 1),
    command('diff', 'a1', 'a2'),
    command('verdict'),
    command('casefile', '--no-pictures'),
    command('await', '--probe', 'checkout.submit', '--since', 0),
    command('await', 'a99'),
    command('checkpoint', '--phase', 'soon'),
  ])
  await command('checkpoint', '--again', 'a1', '--no-reload')
  await command('cancel', 'a4')
  await command('await', 'a4')
  await command('checkpoint', '--again', 'a1', '--no-reload')
  await command('answer', 'a5', 'not_reproduced', '--note', 'Only the first time')
  await command('await', 'a5')
  await command('track', 'index.html')
  await command('withdraw', 'a3', '--reason', 'Mistyped')
  await command('eval', "localStorage.setItem('seat', '14C')")
  await Promise.all([
    command('storage'),
    command('calls', 'a1'),
    command('logpoint', 'add', 'src/checkout.ts:13', 'order.id'),
  ])
  await command('logpoint', 'list')
  await command('logpoint', 'remove', '--all')
  await command('reload')
  await Promise.all([command('browse', 'look.mjs'), command('replay', 'a2')])
}

async function changeFiles(command, tapline) {
  tapline.write('mini/app.json', '{"pages":["cart"]}')
  tapline.write('mini/app.js', 'App({})')
  tapline.write('mini/cart.wxml', '<view/>')
  tapline.write('mini/project.config.json', '{}')
  await command('snippet', 'python', '--name', 'order.save')
  await command('inject', 'h5', 'index.html')
  await command('inject', 'miniprogram', 'mini')
  await command('clean', '--check')
  tapline.write('src/checkout.ts', '')
  expect((await command('clean')).left).toEqual([])
  await command('install', '--host', 'cursor', '--project')
  await command('uninstall', '--host', 'cursor', '--project')
}

async function handOn(command) {
  await command('sessions', 'export', '--har')
  const { file } = await command('sessions', 'export')
  const { id } = await command('sessions', 'import', file)
  await command('sessions', 'rename', id, 'Double charge')
  await command('sessions', 'list')
  await command('sessions', 'delete', id)
  await command('view', '--no-open')
}

async function draw(command, tapline, { logFile }) {
  await Promise.all([command('screen', 'a1', '--image'), command('casefile', '--pictures')])
  // Without its snapshots, a film cannot be drawn.
  for (const { body } of tapline.events(isSnapshot))
    rmSync(join(dirname(logFile), 'files', body), { force: true })
  await command('casefile')
}

test('the public surface is as it was promised', async ({ tapline, shop, phone, site }) => {
  test.slow()
  const surface = []
  const command = observeCommands(tapline, surface)
  const { started, page } = await workCase(command, { tapline, shop, phone })
  await readAndRepeat(command, tapline)
  await page.close()
  const [declared] = await Promise.all([
    Promise.all([packageExports(), commands(), mcpTools(tapline)]),
    changeFiles(command, tapline),
    handOn(command),
  ])
  surface.push(...declared.flat())
  await draw(command, tapline, started)
  // A server that has gone makes it fail, and give a hint, on any computer.
  const gone = await site({})
  gone.close()
  await command('doctor', gone.url)
  await command('restart', '--no-open')
  surface.push(...(await observeRoutes(started)))
  await command('stop')
  await command('start', '--cloudflared', './absent', '--tunnel', '--no-open', '--port', 0)

  const leaves = surface.flatMap((line) => /^flag tapline (.+) --json$/.exec(line)?.[1] ?? [])
  const unrun = leaves.filter((name) => !surface.some((line) => line.startsWith(`json ${name} .`)))
  expect(unrun.sort()).toEqual(NOT_RUN.toSorted())
  const promised = new Set(surface.filter((line) => !BY_CHANCE.test(line)))
  expect(`${[...promised].sort().join('\n')}\n`).toMatchSnapshot('surface.txt')
})
