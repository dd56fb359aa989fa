import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { builtPath } from '../../relay/assets.ts'
import { renderPage } from '../../relay/proxy/page.ts'

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/shop.css', ['shop.css', 'text/css']],
  ['/checkout.js', ['checkout.js', 'text/javascript']],
  ['/money.js', ['money.js', 'text/javascript']],
  ['/last-visit', ['last-visit.xhtml', 'application/xhtml+xml']],
])

export const FIX = { file: 'money.js', from: 'Number(amount)', to: "Number(amount.replace(',', '.'))" }

export interface Shop {
  root: string
  /** The address of a page that stores the value behind the bug, and then leads to the checkout. */
  entrance: string
  fix(): void
  /** Replaces the checkout with a final page, which removes the stored value. */
  end(title: string, text: string): void
  close(): void
}

/** Serves a copy of the shop from a folder of its own, so that the demo can edit it and touches no project. */
export async function openShop(): Promise<Shop> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'tapline-demo-')))
  const root = join(folder, 'demo')
  cpSync(builtPath('assets/shop'), root, { recursive: true })
  // An empty .git marks the project's root, in case the temporary folder is inside a repository.
  mkdirSync(join(root, '.git'))

  let lastPage: string | undefined

  const server = createServer((request, response) => {
    if (lastPage) return response.setHeader('Content-Type', 'text/html; charset=utf-8').end(lastPage)
    const [file, type] = FILES.get(request.url?.split('?')[0] ?? '') ?? []
    if (!file) return response.writeHead(404).end()
    return response.setHeader('Content-Type', `${type}; charset=utf-8`).end(readFileSync(join(root, file)))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    root,
    entrance: `127.0.0.1:${(server.address() as AddressInfo).port}/last-visit`,
    fix() {
      const file = join(root, FIX.file)
      writeFileSync(file, readFileSync(file, 'utf8').replace(FIX.from, FIX.to))
    },
    end(title, text) {
      const head = "<script>localStorage.removeItem('usualTip')</script>"
      lastPage = renderPage({ lang: 'en', title, paragraphs: [text], head })
    },
    close() {
      server.close().closeAllConnections()
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
