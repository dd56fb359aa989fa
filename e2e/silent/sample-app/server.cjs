/** A small bakery with one silent bug of each kind. It has no probe, and logs nothing in the page. */
const { readFile } = require('node:fs/promises')
const { createServer } = require('node:http')
const { extname, join } = require('node:path')

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }

function sendReceipt(response, order) {
  const email = order.customer.email
  response.end(`Sent to ${email}`)
}

async function sendFile(response, pathname) {
  const file = join(__dirname, 'public', pathname.replace(/\/$/, '/index.html'))
  const body = await readFile(file).catch(() => undefined)
  if (!body) return response.writeHead(404).end('Not found')
  response.writeHead(200, { 'content-type': `${TYPES[extname(file)]}; charset=utf-8` }).end(body)
}

const server = createServer((request, response) => {
  if (request.method === 'GET') return sendFile(response, new URL(request.url, 'http://localhost').pathname)
  try {
    sendReceipt(response, { guest: true })
  } catch (error) {
    console.error(error)
    response.writeHead(500, { 'content-type': 'text/html' })
    response.end(
      '<!doctype html><meta name="viewport" content="width=device-width"><h1>Sorry, try later</h1>',
    )
  }
})
server.listen(0, '127.0.0.1', () => console.log(`Local: http://127.0.0.1:${server.address().port}/`))
