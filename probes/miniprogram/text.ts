import { inLanguage } from '../core/badge-text.ts'

/** Words that are needed before the relay has been reached, or only in a mini program. English, then Chinese. */
const TEXT = {
  close: ['Close', '关闭'],
  unreachable: [
    'Got a new Tapline code? Scan it, or paste its link.',
    '有新的 Tapline 二维码？请扫码或粘贴链接。',
  ],
  scan: ['Scan', '扫码'],
  connect: ['Connect', '连接'],
  addressFailed: ['That link did not work.', '这个链接无效。'],
  blocked: ['This address is not an allowed domain', '该地址不在合法域名列表中'],
  wechat: [
    'Tap ··· → Debug (开发调试) → turn it on, and reopen. In the IDE tick 不校验合法域名.',
    '点 ··· → 开发调试 → 打开调试，再重新进入。开发者工具中请勾选“不校验合法域名”。',
  ],
  alipay: [
    'In the IDE tick 详情 → 忽略 httpRequest 域名合法性检查, and preview again.',
    '请在 IDE 详情中勾选“忽略 httpRequest 域名合法性检查”并重新预览。',
  ],
  douyin: [
    'Set urlCheck to false in the IDE. For a phone, start Tapline with --lan or --origin.',
    '请在 IDE 中将 urlCheck 设为 false。真机请用 --lan 或 --origin 启动 Tapline。',
  ],
  debug: ['Turn on debug and restart', '打开调试并重启'],
  askLater: ['You will be asked what happened once you stop.', '操作停下后会询问结果。'],
  yes: ['OK', '好'],
  no: ['Back', '稍后'],
} as const

export function sayIn(language: string): (key: keyof typeof TEXT) => string {
  return (key) => inLanguage(language, TEXT[key])
}

export function numberSteps(steps: string[]): string[] {
  return steps.map((step, index) => `${index + 1}. ${step}`)
}
