import { escapeHtml, type Language, renderPage } from '../proxy/page.ts'
import { DEEP_LINK_COOKIE } from './pairing.ts'

/** The pages that a phone sees before, or instead of, the app. */

const TEXT = {
  en: {
    opening: 'Opening the app…',
    go: 'Continue',
    unpaired: 'This browser is not paired',
    howToPair:
      'Scan the Tapline QR code, or open the pairing link that the developer sent you, in this browser.',
    paste: 'Or paste the pairing link here',
    pair: 'Pair',
    notALink: 'That is not a pairing link. The right one has /__tapline/pair/ in it.',
    outOfDate: 'That link is out of date',
    askForNew: 'Ask the developer for a new one.',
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
    paste: '或在此粘贴配对链接',
    pair: '配对',
    notALink: '这不是配对链接。正确的链接中含有 /__tapline/pair/。',
    outOfDate: '该链接已失效',
    askForNew: '请向开发者索取新的链接。',
    noCookies: 'Cookie 已被禁用',
    allowCookies: 'Tapline 需要一个 Cookie 来识别这台手机。请允许 Cookie，或换一个浏览器打开链接。',
    retry: '重试',
    linked: '连接正常',
    checkpoints: '请保持此页面打开。开发者请你操作时，底部会出现一张卡片。',
    addProbe: '要记录应用，请用它的端口运行“tapline start”，或把下面这行放在页面最前面：',
  },
}

/** Matches anywhere in the pasted text, which is often a whole chat message. */
const PAIRING_LINK = /https?:\/\/[^\s/]+\/__tapline\/pair\/[\w-]+/

function link(url: string, label: string): string {
  return `<a class="button" href="${escapeHtml(url)}">${label}</a>`
}

/** Serves a page instead of a redirect, because some in-app browsers drop a cookie that comes with a redirect. */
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

export function renewingPage(lang: Language, script: string): string {
  return renderPage({ lang, title: TEXT[lang].opening, paragraphs: [], head: `<script>${script}</script>` })
}

export function noCookiesPage(lang: Language, pairPath: string): string {
  const { noCookies, allowCookies, retry } = TEXT[lang]
  return renderPage({ lang, title: noCookies, paragraphs: [allowCookies], html: link(pairPath, retry) })
}

/** A form to paste the link into. A home-screen app or in-app browser has separate cookies, and no address bar. */
function pasteForm(lang: Language): string {
  const { paste, pair, notALink, outOfDate, askForNew } = TEXT[lang]
  const oldLink = `${outOfDate}${lang === 'zh' ? '。' : '. '}${askForNew}`
  // The script fetches the link before opening it,
  // since an old tunnel's address leads to an error page with no way back.
  return `<form>
<input aria-label="${paste}" placeholder="${paste}" inputmode="url" autocapitalize="off" autocomplete="off" autocorrect="off" spellcheck="false" required>
<button>${pair}</button>
<p role="alert"></p>
</form>
<script>document.forms[0].onsubmit = function () {
  var link = ${PAIRING_LINK}.exec(this.elements[0].value)
  var alert = this.lastElementChild
  var open = function () { location.href = link[0] }
  var refuse = function () { alert.textContent = ${JSON.stringify(oldLink)} }
  alert.textContent = link ? '' : ${JSON.stringify(notALink)}
  // An HTTPS page may navigate to an HTTP address, but may not fetch it.
  if (link && location.protocol === 'https:' && /^http:/.test(link[0])) open()
  else if (link) fetch(link[0], { headers: { Accept: 'application/json' } }).then(function (reply) { reply.ok ? open() : refuse() }, refuse)
  return false
}</script>`
}

export function unpairedPage(lang: Language): string {
  const { unpaired, howToPair } = TEXT[lang]
  const head = `<script>document.cookie = '${DEEP_LINK_COOKIE}=' + encodeURIComponent(location.href.slice(location.origin.length)) + '; Path=/__tapline/pair; Max-Age=600'</script>`
  return renderPage({ lang, title: unpaired, paragraphs: [howToPair], head, html: pasteForm(lang) })
}

export function oldLinkPage(lang: Language): string {
  const { outOfDate, askForNew } = TEXT[lang]
  return renderPage({ lang, title: outOfDate, paragraphs: [askForNew], html: pasteForm(lang) })
}

export function noTargetPage(lang: Language, reportUrl: string): string {
  const { linked, checkpoints, addProbe } = TEXT[lang]
  const tag = `<script src="${escapeHtml(reportUrl)}/probe.js"></script>`
  const html = `<pre>${escapeHtml(tag)}</pre>`
  return renderPage({ lang, title: linked, paragraphs: [checkpoints, addProbe], head: tag, html })
}
