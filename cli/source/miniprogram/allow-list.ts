/** The hosts block any domain that the mini program has not registered, and the relay never sees those requests. */
import type { Exposure } from '../../../relay/config.ts'
import { type MiniProgram, PLATFORMS, type Platform, readConfig } from './project.ts'

export interface AllowList {
  /** Whether the IDE's settings leave the domain check on. Alipay's settings are not stored in the project. */
  urlCheck: 'on' | 'off' | 'unknown'
  advice: string[]
}

interface Settings {
  setting?: { urlCheck?: boolean }
}

const ON_A_PHONE: Record<Platform, (mode: Exposure['mode']) => string | false> = {
  wechat: (mode) =>
    mode === 'quick' &&
    'WeChat: on the phone also turn on debug mode (··· → 开发调试), which the card offers. On the same Wi-Fi, `tapline restart --lan` needs no switch.',
  alipay: (mode) =>
    mode === 'lan'
      ? 'Alipay refuses IP addresses, so use the tunnel or --origin and not --lan.'
      : 'Alipay: in the IDE tick 详情 → 忽略 httpRequest 域名合法性检查. A trial build ignores that, and needs --origin with a registered domain.',
  douyin: (mode) =>
    mode === 'quick' &&
    'Douyin: a phone may refuse the tunnel whatever is set. Use `tapline restart --lan` on the same Wi-Fi, or --origin with a registered domain.',
}

export function checkAllowList(root: string, program: MiniProgram, mode: Exposure['mode']): AllowList {
  const { kind, folder, source } = program
  const platforms = kind === 'uni-app' || kind === 'taro' ? PLATFORMS : [kind]
  const manifest = readConfig<Record<string, Settings>>(root, source, 'manifest.json')
  // The first file that has the setting wins.
  const places: [string, Settings | undefined][] =
    kind === 'uni-app'
      ? ['mp-weixin', 'mp-toutiao'].map((target) => [`manifest.json, under ${target}`, manifest?.[target]])
      : ['project.private.config.json', 'project.config.json', 'project.tt.json'].map((name) => [
          name,
          readConfig(root, folder, name),
        ])
  const [place, settings] = places.find(([, config]) => config?.setting?.urlCheck !== undefined) ?? []
  const configured = settings?.setting?.urlCheck === false ? 'off' : 'on'
  const urlCheck = kind === 'alipay' ? 'unknown' : configured
  const file = place ?? (kind === 'uni-app' ? places[0]?.[0] : 'project.config.json')

  const advice = [
    mode === 'loopback' && 'The relay has no tunnel, so only the IDE’s simulator can reach it.',
    urlCheck === 'on' &&
      (mode === 'quick' || mode === 'loopback') &&
      `The IDE will refuse this address. Set setting.urlCheck to false in ${file} (详情 → 本地设置 → 不校验合法域名).`,
    ...(mode === 'quick' || mode === 'lan' || mode === 'loopback'
      ? platforms.map((platform) => ON_A_PHONE[platform](mode))
      : [
          'Register the relay’s origin as a request domain in the vendor’s console. Then no switch is needed.',
        ]),
  ]
  return { urlCheck, advice: advice.filter((line) => typeof line === 'string') }
}
