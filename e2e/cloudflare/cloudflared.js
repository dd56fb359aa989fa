// Stands in for the cloudflared program. It replays what release 2026.8.2 printed (fixtures/), and carries
// bytes between the edge that `startCloudflare` runs and the origin.
import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import http from 'node:http'
import net from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { readFlags, readUserSettings } from './settings.js'

const API_TIMEOUT_MS = 15_000
const UDP_FALLBACK_MS = 300
const MISSING_FLAGS = { 'no-retries-flag': 'max-edge-addr-retries', 'too-old': 'management-diagnostics' }

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.txt`, import.meta.url), 'utf8')
const exit = (code, stream, text = '') => new Promise(() => stream.write(text, () => process.exit(code)))
const forever = () => new Promise(() => {})

if (process.argv.includes('--version')) await exit(0, process.stdout, fixture('version.stdout'))

const folder = process.env.CLOUDFLARE_STAND_IN
appendFileSync(join(folder, 'pids'), `${process.pid}\n`)
const { scenario, controlPort } = JSON.parse(readFileSync(join(folder, 'settings.json'), 'utf8'))

const { flags, unknown } = readFlags(process.argv.slice(3), MISSING_FLAGS[scenario])
if (unknown) await exit(0, process.stdout, fixture('unknown-flag.stdout').replace('no-such-flag', unknown))
const user = readUserSettings(flags, process.env)
if (user.unparsable || scenario === 'silent-exit') process.exit(0)
if (user.error) await exit(1, process.stderr, `${user.error}\n`)
if (user.named) await exit(1, process.stderr, fixture('config-name-key'))

// Like the real cloudflared, this process outlives its parent. It exits when the stand-in edge closes, so
// that a failed test leaks no process.
const control = net.connect(controlPort, '127.0.0.1')
control.on('error', () => {}).on('close', () => process.exit(1))

const hostname = `quiet-river-${randomBytes(5).toString('hex')}.trycloudflare.com`
const connectorId = randomUUID()
let connected = false
const metricsPort = await listen(http.createServer(answerMetrics))

if (scenario.startsWith('api-') || scenario === 'edge-srv-lookup-fails') {
  const lines = fixture(scenario).trimEnd().split('\n')
  print(lines.slice(0, -1))
  if (scenario === 'api-hang') await sleep(API_TIMEOUT_MS)
  await exit(1, process.stderr, `${lines.at(-1)}\n`)
}

const transcripts = {
  'udp-blocked': 'udp-blocked-recommended',
  'all-blocked': 'long-all-blocked-recommended',
}
const lines = fixture(transcripts[scenario] ?? 'ok-recommended')
  .trimEnd()
  .split('\n')
const shutdownAt = lines.findIndex((line) => line.includes('Initiating graceful shutdown'))
const registered = lines.filter((line) => line.includes('Registered tunnel connection'))

for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, shutDown)
print(lines.slice(0, shutdownAt).filter((line) => !registered.includes(line)))
if (user.printed) print([`2026-12-25T04:56:49Z INF Environmental variables map[${user.printed}]`])

if (scenario === 'all-blocked') await forever()
if (scenario === 'udp-blocked' && flags.protocol !== 'http2') {
  await (flags.protocol === 'auto' && flags['max-edge-addr-retries'] === '0'
    ? sleep(UDP_FALLBACK_MS)
    : forever())
}

const port = await listen(net.createServer({ noDelay: true, allowHalfOpen: true }, carry))
control.write(`${JSON.stringify({ hostname, connectorId, port, hostHeader: user.hostHeader })}\n`)
createInterface({ input: control }).on('line', (line) => {
  if (line.startsWith('/')) return printFailedRequest(line)
  connected = line === 'up'
  print(connected ? registered : fixture('edge-drop').trimEnd().split('\n'))
})

function print(recorded) {
  const now = new Date().toISOString().replace(/\.\d+/, '')
  const shown = recorded.filter((line) => !(user.quiet && line.includes(' INF ')))
  const text = shown
    .map((line) => `${line}\n`)
    .join('')
    .replace(/^\d{4}-\S+Z/gm, now)
    .replaceAll('quiet-river-sample-words.trycloudflare.com', hostname)
    .replace(/(metrics server on 127\.0\.0\.1:)\d+/, `$1${metricsPort}`)
    .replace(/(Connector ID: )\S+/, `$1${connectorId}`)
  process.stderr.write(scenario === 'reworded-logs' ? text.replace(/\||Registered/g, '*') : text)
}

function printFailedRequest(path) {
  const recorded = fixture('request-failed').trimEnd()
  print([recorded.replace('/hello?token=SECRET123', () => path)])
}

function shutDown() {
  // Over HTTP/2, the real cloudflared does not exit while a WebSocket stays open.
  if (scenario === 'slow-to-stop') return
  print(lines.slice(shutdownAt))
  process.exit(0)
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

function answerMetrics(request, response) {
  const ready = connected ? 200 : 503
  const [status, body] = {
    '/ready': [ready, JSON.stringify({ status: ready, readyConnections: Number(connected), connectorId })],
    '/quicktunnel': [200, JSON.stringify({ hostname })],
    '/healthcheck': [200, 'OK\n'],
  }[request.url] ?? [404, '404 page not found\n']
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(body)
}

function carry(edge) {
  const answer = (status, body = '') =>
    edge.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: ${body.length}\r\n\r\n${body}`)
  edge.on('error', () => {})
  if (user.helloWorld) return answer('200 OK', '<!DOCTYPE html><title>Hello World</title>').resume()
  if (user.ingress) return answer('404 Not Found').resume()

  const url = new URL(flags.url)
  const origin = net.connect({ host: url.hostname, port: url.port, noDelay: true, allowHalfOpen: true })
  edge.on('close', () => origin.destroy())
  origin.on('connect', () => edge.pipe(origin).pipe(edge))
  origin.on('error', (error) => {
    if (error.syscall !== 'connect') return edge.destroy()
    edge.once('data', (head) => {
      printFailedRequest(String(head).split(' ')[1])
      answer('502 Bad Gateway')
    })
  })
}
