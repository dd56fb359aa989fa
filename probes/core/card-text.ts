import { inLanguage } from './badge-text.ts'

/** The card's words, for someone who has never heard of Tapline. Each entry is English, then Chinese. */
const TEXT = {
  capture: ['Please try this', '请试一下'],
  'pre-fix': ['Can you make it happen?', '能复现这个问题吗？'],
  'post-fix': ['Is it fixed now?', '现在修好了吗？'],
  start: ['Start', '开始'],
  startHint: [
    'Do the steps, then answer from the badge in the corner.',
    '按步骤操作后，点右下角的标记回答。',
  ],
  question: ['What happened?', '结果如何？'],
  captured: ['Done', '已完成'],
  not_triggered: ['Didn’t happen', '没有发生'],
  reproduced: ['Reproduced', '已复现'],
  not_reproduced: ['Didn’t happen', '没有复现'],
  failed: ['Still broken', '仍有问题'],
  passed: ['Fixed', '已修复'],
  inconclusive: ['Not sure', '不确定'],
  autopilot: ['Let the agent check', '让 AI 自行验证'],
  note: ['Add a note (optional)', '补充说明（可选）'],
  noteNeeded: ['Say what you saw, then tap “Not sure”', '请写下看到的情况，再点“不确定”'],
  sending: ['Sending…', '发送中…'],
  sendingOffline: [
    'No connection. Your answer is kept, and is sent when this link works again.',
    '当前无法连接。你的回答已保存，链接恢复后会自动发送。',
  ],
  ended: ['This link has ended.', '这个链接已失效。'],
  endedHint: [
    'Nothing more is sent. You can close this page, or ask for a new link.',
    '不会再发送任何内容。你可以关闭本页，或索取新的链接。',
  ],
  sendingEnded: [
    'Your answer is kept. Ask for a new link, and paste it here to send it.',
    '你的回答已保存。请索取新的链接并粘贴到这里，即可发送。',
  ],
  here: ['✓ Received. Thank you!', '✓ 已收到，谢谢！'],
  elsewhere: ['Already answered elsewhere.', '已在别处回答。'],
  cancelled: ['This request was withdrawn.', '这个请求已取消。'],
  idle: ['Did something go wrong?', '遇到问题了吗？'],
  report: ['It just happened', '刚刚出问题了'],
  recorded: [
    'The developer gets your taps and this page’s logs, errors and requests, and can look at the page. Keystrokes and passwords are not recorded.',
    '开发者会收到你的点击，以及本页的日志、错误和请求，也可以查看本页。不会记录按键内容和密码。',
  ],
  pause: ['Pause recording', '暂停记录'],
  unpause: ['Resume recording', '继续记录'],
  attach: ['Attach screenshot', '添加截图'],
  // The probes of 0.1.0 get their words from the relay, and still use this entry.
  attached: ['Attached ✓', '已添加 ✓'],
  attachFailed: ['That file could not be read as a picture.', '无法读取这张图片。'],
  attachFull: ['Remove a screenshot to add another.', '请先移除一张截图，再添加新的。'],
  attachLate: ['Add to my last answer', '补充到上一条回答'],
  screenshot: ['Screenshot', '截图'],
  remove: ['Remove', '移除'],
  address: ['Got a new link? Paste it here', '有新链接？请粘贴到这里'],
  connect: ['Connect', '连接'],
  addressFailed: ['That link did not work. Ask for a new one.', '这个链接无效，请索取新的链接。'],
  close: ['Close', '关闭'],
} as const

/** Extra words for a probe that keeps a deep record. */
const DEEP_TEXT = {
  /** Takes the place of `recorded`. */
  recordedDeep: [
    'The developer gets your taps and this page’s logs, errors and requests, and can look at the page. When you tap Start, answer or report, they also get what it has shown, stored and done since you opened it, with what you typed. Passwords, card numbers and one-time codes are left out.',
    '开发者会收到你的点击，以及本页的日志、错误和请求，也可以查看本页。点“开始”、回答或报告问题后，还会收到本页自打开以来显示的画面、保存的数据、运行过程和你输入的内容。不包括密码、卡号和验证码。',
  ],
  /** Shown above the first button, because `recordedDeep` may be out of view on a small screen. */
  releases: [
    'Taking part sends the developer what this page has shown, stored and done.',
    '参与后，开发者会收到本页显示、保存和运行的内容。',
  ],
} as const

export type Words = Record<keyof typeof TEXT, string>
export type DeepWords = Record<keyof typeof DEEP_TEXT, string>

function translated<Name extends string>(
  table: Record<Name, readonly [string, string]>,
  language: string,
): Record<Name, string> {
  const words = {} as Record<Name, string>
  for (const key of Object.keys(table) as Name[]) words[key] = inLanguage(language, table[key])
  return words
}

/** The relay sends these with each view, so that a probe need not carry every language. */
export function cardWords(language: string): Words {
  return translated(TEXT, language)
}

export function allCardWords(language: string): Words & DeepWords {
  return Object.assign(cardWords(language), translated(DEEP_TEXT, language))
}
