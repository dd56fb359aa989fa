import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'

export const sha256 = (data) => createHash('sha256').update(data).digest('hex')

/** Stands in for GitHub, with one release of cloudflared that has one file. Override `send` to corrupt the download. */
export async function serveRelease({
  name,
  file,
  notes = `${name}: ${sha256(file)}`,
  digest = null,
  send = (response) => response.end(file),
}) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request.url)
    if (request.url === '/asset') return response.writeHead(302, { location: '/storage' }).end()
    if (request.url === '/storage') return send(response)
    const assets = [{ name, size: file.length, digest, browser_download_url: `${origin}/asset` }]
    const body = `### SHA256 Checksums:\r\n\`\`\`\r\n${name}.deb: ${sha256('other')}\r\n${notes}\r\n\`\`\``
    response.end(JSON.stringify({ tag_name: '2026.8.2', body, assets }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  return {
    env: { TAPLINE_CLOUDFLARED_RELEASE: `${origin}/latest` },
    requests,
    close: () => server.close().closeAllConnections(),
  }
}
