import type { IncomingMessage, ServerResponse } from 'node:http'
import { isPageRequest } from './inject.ts'
import { type Language, pageLanguage, renderPage } from './page.ts'

/** Marks the waiting page's polls. The proxy answers them itself, so a one-time link is not used up. */
export const POLL_HEADER = 'tapline-poll'
const RETRY_SECONDS = 1

type Wording = Record<Language, [title: string, ...paragraphs: string[]]>

/** `detail` names the address and the error, and is absent while there is no target. */
export function sendDown(req: IncomingMessage, res: ServerResponse, detail?: string): void {
  res.setHeader('Retry-After', RETRY_SECONDS)
  const wording: Wording = {
    en: [
      'Waiting for the dev server',
      'This phone is paired, but the app on the computer is not answering. Keep this page open: it loads the app as soon as it is back.',
      detail
        ? `For the developer: check the dev server at ${detail}.`
        : 'For the developer: run "tapline start <port>" with the port of the dev server.',
    ],
    zh: [
      '正在等待开发服务器',
      '手机已配对，但电脑上的应用没有响应。请保持此页面打开，应用恢复后会自动加载。',
      detail
        ? `开发者请检查开发服务器：${detail}。`
        : '开发者请运行“tapline start <端口>”，指定开发服务器的端口。',
    ],
  }
  send(req, res, 503, wording, retryMarkup(req.method))
}

export function sendRefusal(req: IncomingMessage, res: ServerResponse, reason: string): void {
  send(req, res, 403, {
    en: ['Not available on the phone', `Tapline does not pass this request on, because ${reason}.`],
    zh: ['手机上无法访问', '为保护开发者的电脑，Tapline 不会转发此请求。'],
  })
}

/**
 * Polls instead of reloading, since a reload while offline would leave the phone stuck on the browser's error
 * page.
 */
function retryMarkup(method: string | undefined): string {
  // Reloading would send a form again.
  const load = method === 'GET' ? 'location.reload()' : 'location.replace(location.href.split("#")[0])'
  return `<script>(function wait() {
  setTimeout(function () {
    fetch(location.href, { method: 'HEAD', cache: 'no-store', headers: { '${POLL_HEADER}': '1' } })
      .then(function (reply) { reply.ok || reply.status === 401 ? ${load} : wait() }, wait)
  }, ${RETRY_SECONDS * 1000})
})()</script>`
}

function send(req: IncomingMessage, res: ServerResponse, status: number, wording: Wording, head?: string) {
  const isPage = isPageRequest(req.headers)
  const lang = pageLanguage(req.headers['accept-language'])
  const [title, ...paragraphs] = wording[lang]
  const body = isPage ? renderPage({ lang, title, paragraphs, head }) : `${title}\n${paragraphs.at(-1)}\n`
  req.resume()
  res.writeHead(status, {
    'Content-Type': `text/${isPage ? 'html' : 'plain'}; charset=utf-8`,
    'Content-Length': Buffer.byteLength(body),
    'Cache-Control': 'no-store',
  })
  res.end(body)
}
