import { execFile } from 'node:child_process'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { commit } from '../../source/repository.ts'
import { expectWholeStory, prepare } from '../one-checkpoint.ts'
import { ASK, expect, injected, poll, test } from '../rig.ts'
import { EXTRAS, OFFLINE } from './surroundings.ts'

/** Every node with an id that Taro has sent to the page's template. */
const taroNodes = (value) =>
  typeof value === 'object' && value
    ? [...(value.uid ? [value] : []), ...Object.values(value).flatMap(taroNodes)]
    : []

/** uni-app's compiler generates a name for each handler, and puts that name in the page's data beside the element's id. */
function tapInUniApp(app, page, id) {
  const within = (value) =>
    typeof value === 'object' && value ? [value, ...Object.values(value).flatMap(within)] : []
  const isHandler = (value) => /^e\d/.test(value)
  const owner = id === 'pay' ? page : page.card
  const values = within(owner.updates)
    .map(Object.values)
    .findLast((values) => values.some(isHandler) && (id === 'pay' || values.includes(id)))
  app.fire(owner, values.find(isHandler), 'tap', id, {}, id === 'pay' ? { order: 'A7' } : {})
}

const FRAMEWORKS = {
  'uni-app': {
    targets: { wechat: 'mp-weixin', alipay: 'mp-alipay', douyin: 'mp-toutiao' },
    command: (target) => ['node_modules/@dcloudio/vite-plugin-uni/bin/uni.js', 'build', '-p', target],
    output: (target) => `dist/build/${target}`,
    hasCard: (page) => !!page.card,
    pays: 'src/pages/cart.vue:17',
    tap: tapInUniApp,
  },
  taro: {
    targets: { wechat: 'weapp', alipay: 'alipay', douyin: 'tt' },
    command: (target) => ['node_modules/@tarojs/cli/bin/taro', 'build', '--type', target, '--no-check'],
    output: (target) => `dist/${target}`,
    hasCard: (page) => taroNodes(page.updates).some(({ uid }) => uid === 'tapline-toggle'),
    pays: 'src/pages/cart.jsx:20',
    tap: (app, page, id) => app.fire(page, 'eh', 'tap', id),
  },
}

for (const [framework, { targets, command, output, hasCard, pays, tap }] of Object.entries(FRAMEWORKS)) {
  for (const [platform, target] of Object.entries(targets)) {
    test(`${framework} builds for ${platform}, and the build reports`, async ({ tapline, handset }) => {
      const sample = fileURLToPath(new URL(framework, import.meta.url))
      cpSync(join(sample, 'fixtures'), tapline.root, { recursive: true })
      symlinkSync(join(sample, 'node_modules'), join(tapline.root, 'node_modules'), 'junction')
      const git = commit(tapline, {
        'package.json': readFileSync(join(sample, 'package.json')),
        '.gitignore': 'node_modules\ndist\n.swc\n',
      })
      expect((await injected(tapline, {})).injection).toMatchObject({
        kind: framework,
        pages: 2,
        urlCheck: 'off',
      })
      expect((await tapline.json('inject', 'miniprogram')).changed).toEqual([])
      // With CI set, neither framework checks for a newer version of itself.
      await promisify(execFile)(process.execPath, ['--require', OFFLINE, ...command(target)], {
        cwd: tapline.root,
        env: { ...process.env, CI: '1' },
      })

      prepare(handset)
      const app = handset.launch(platform, join(tapline.root, output(target)), EXTRAS)
      const [cart] = app.pages
      await tapline.waitForEvent(
        ({ kind, data }) => kind === 'network' && data.url === 'https://shop.test/cart',
      )
      await tapline.waitForEvent(({ data }) => data?.args?.[0] === 'no cart')
      expect((await tapline.json(...ASK)).devices).toMatchObject([{ platform }])
      await poll(() => JSON.stringify([cart.updates, cart.card?.updates])).toContain('1. Tap Pay once')

      if (framework === 'taro') expect(cart.onShareAppMessage({})).toEqual({ title: 'Cart' })
      tap(app, cart, 'pay')
      await tapline.waitForEvent(({ data }) => data?.args?.[0] === 'over')
      await poll(() => JSON.stringify(cart.updates)).toContain('NaN')
      tap(app, cart, 'tapline-reproduced')
      await expectWholeStory(tapline, platform, pays)
      expect(tapline.events(({ kind }) => kind === 'touch')).toMatchObject([
        { data: { selector: '#pay', dataset: { order: 'A7' } } },
      ])
      const help = app.open('/more/help')
      await poll(() => hasCard(help)).toBe(true)
      await tapline.waitForEvent(({ data }) => data?.url === '/more/help')
      if (framework === 'taro') await tapline.waitForEvent(({ data }) => data?.args?.[0] === 'help shown')
      expect(
        tapline.events(({ kind, name }) => kind === 'gap' || kind === 'error' || name === 'error'),
      ).toEqual([])

      expect((await tapline.run('clean')).code).toBe(0)
      expect(git('status', '--porcelain')).toBe('')
    })
  }
}
