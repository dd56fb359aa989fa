import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { newBaseline } from '../../relay/project/baseline.ts'
import { readCodeState } from '../../relay/project/code.ts'
import { commit } from '../source/repository.ts'
import { expect, injected, shop, test } from './rig.ts'

test('injecting is no change of code, and cleaning keeps only the edits made in between', async ({
  tapline,
}) => {
  const files = Object.entries({ ...shop('wechat'), 'pages/cart.js': 'Page({})' }).map(([path, content]) => [
    `apps/shop/miniprogram/${path}`,
    content,
  ])
  const git = commit(tapline, {
    ...Object.fromEntries(files),
    'apps/shop/project.config.json':
      '{ "miniprogramRoot": "miniprogram/", "setting": { "urlCheck": false } }',
    'apps/shop/project.private.config.json': '\ufeff{ "setting": { "urlCheck": true } }',
  })
  const baseline = newBaseline()
  await readCodeState(tapline.root, baseline)
  const { injection } = await injected(tapline, {})
  expect(injection).toMatchObject({ kind: 'wechat', pages: 2, withoutCard: [], urlCheck: 'on' })
  expect(injection.advice.join()).toContain('project.private.config.json')
  expect((await readCodeState(tapline.root, baseline)).changes).toEqual({})
  expect((await tapline.json('inject', 'miniprogram', 'apps/shop')).changed).toEqual([])
  expect((await tapline.json('doctor')).checks.at(-1)).toMatchObject({ name: 'mini program', state: 'warn' })

  const config = 'apps/shop/miniprogram/app.json'
  const read = () => readFileSync(join(tapline.root, config), 'utf8')
  const addPage = (json) => json.replace('"pages/cart"', '"pages/cart", "pages/新"')
  tapline.write(config, addPage(read()))
  expect((await tapline.json('clean', '--session', 'another')).removed).toEqual([])
  expect((await tapline.run('clean')).code).toBe(0)
  expect(git('status', '--porcelain')).toBe(` M ${config}\n`)
  expect(read()).toBe(addPage(shop('wechat')['app.json']))
})

test('an unknown layout changes nothing, and gets the manual steps', async ({ tapline }) => {
  const git = commit(tapline, { 'app.json': '{ "expo": {} }', 'app.js': '' })
  const { code, stderr } = await tapline.run('inject', 'miniprogram')
  expect([code, git('status', '--porcelain')]).toEqual([1, ''])
  expect(stderr).toContain("import { connect } from 'tapline/miniprogram'")
})

test('a uni-app whose list of pages is generated is told to build once first', async ({ tapline }) => {
  const git = commit(tapline, { 'pages.config.ts': 'export default {}', 'src/main.ts': '' })
  const { code, stderr } = await tapline.run('inject', 'miniprogram')
  expect([code, git('status', '--porcelain')]).toEqual([1, ''])
  expect(stderr).toContain('Build once first')
})

test('each page that gets no card is given its reason', async ({ tapline }) => {
  const pages = ['pages/cart', 'pages/web', ...['a', 'b', 'c', 'd'].map((name) => `gone/${name}`)]
  const subPackages = [{ root: 'more', pages: ['help'], independent: true }]
  const { injection } = await injected(tapline, {
    ...shop('wechat'),
    'app.json': JSON.stringify({ pages, subPackages }),
    'pages/web.wxml': '<web-view src="https://shop.test" />',
  })
  expect(injection.withoutCard).toHaveLength(6)
  const { stdout } = await tapline.run('inject', 'miniprogram')
  expect(stdout.split('\n').filter((line) => line.startsWith('No card'))).toEqual([
    expect.stringMatching(
      /4 pages \(gone\/a, gone\/b, gone\/c and 1 more.*does not exist, so there is nothing to do\.$/,
    ),
    expect.stringMatching(/1 page \(more\/help\)\. An independent subpackage/),
    expect.stringMatching(/1 page \(pages\/web\.wxml\)\. A web view.*host’s own dialogs/),
  ])
})
