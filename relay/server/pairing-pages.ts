import { escapeHtml, type Language, renderPage } from '../proxy/page.ts'

/** The pages that a phone sees before, or instead of, the app. */

const TEXT = {
  en: {
    opening: 'Opening the app…',
    go: 'Continue',
    unpaired: 'This browser is not paired',
    howToPair:
      'Scan the Tapline QR code, or open the pairing link that the developer sent you, in this browser.',
    noCookies: 'Cookies are blocked',
    allowCookies:
      'Tapline needs one cookie to know this phone. Allow cookies, or open the link in another browser.',
    retry: 'Try again',
    linked: 'The link works',
    checkpoints:
      'Keep this page open. When the developer asks you to try something, a card appears at the bottom.',
    addProbe: 'To record an app, run “tapline start” with its port, or put this first in its page:',
  },
  zh: {
    opening: '正在打开应用…',
    go: '继续',
    unpaired: '此浏览器尚未配对',
    howToPair: '请用此浏览器扫描 Tapline 二维码，或打开开发者发来的配对链接。',
    noCookies: 'Cookie 已被禁用',
    allowCookies: 'Tapline 需要一个 Cookie 来识别这台手机。请允许 Cookie，或换一个浏览器打开链接。',
    retry: '重试',
    linked: '连接正常',
    checkpoints: '请保持此页面打开。开发者请你操作时，底部会出现一张卡片。',
    addProbe: '要记录应用，请用它的端口运行“tapline start”，或把下面这行放在页面最前面：',
  },
}

function link(url: string, label: string): string {
  return `<a class="button" href="${escapeHtml(url)}">${label}</a>`
}

/** A page and not a redirect, since some in-app browsers drop a cookie that comes with a redirect. */
export function openingPage(lang: Language, next: string): string {
  const head = `<meta http-equiv="refresh" content="0;url=${escapeHtml(next)}">`
  return renderPage({
    lang,
    title: TEXT[lang].opening,
    paragraphs: [],
    head,
    html: link(next, TEXT[lang].go),
  })
}

export function noCookiesPage(lang: Language, pairPath: string): string {
  const { noCookies, allowCookies, retry } = TEXT[lang]
  return renderPage({ lang, title: noCookies, paragraphs: [allowCookies], html: link(pairPath, retry) })
}

export function unpairedPage(lang: Language): string {
  return renderPage({ lang, title: TEXT[lang].unpaired, paragraphs: [TEXT[lang].howToPair] })
}

export function noTargetPage(lang: Language, reportUrl: string): string {
  const { linked, checkpoints, addProbe } = TEXT[lang]
  const tag = `<script src="${escapeHtml(reportUrl)}/probe.js"></script>`
  const html = `<pre>${escapeHtml(tag)}</pre>`
  return renderPage({ lang, title: linked, paragraphs: [checkpoints, addProbe], head: tag, html })
}
