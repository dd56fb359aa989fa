import { randomBytes } from 'node:crypto'
import http from 'node:http'
import https from 'node:https'
import { basename } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Platform } from '../core/platform.ts'

// Saved before a test's fake timers can replace them.
const { setTimeout, clearTimeout } = globalThis
const { now } = Date

/** None of this platform's timers or sockets keeps the process alive. */
export function createPlatform(syncUrl: string): Platform {
  const info = { platform: 'node', version: process.version, script: basename(process.argv[1] ?? '') }
  return {
    role: 'process',
    transport: { sendOnly: true, post: (body, done) => post(syncUrl, body, done) },
    storage: { keys: () => [], read: () => undefined, write: () => false, remove() {} },
    info: () => info,
    randomId: () => randomBytes(16).toString('hex'),
    // Node keeps these objects' contents in private fields, which `capture` cannot read.
    describe(value) {
      if (value instanceof URL || value instanceof URLSearchParams) return String(value)
      return value instanceof Headers ? Object.fromEntries(value) : undefined
    },
    clock: {
      now,
      after(ms, callback) {
        const timer = setTimeout(callback, ms).unref()
        return () => clearTimeout(timer)
      },
      soon: (callback) => void Promise.resolve().then(callback),
    },
  }
}

function post(url: string, body: string, done: (reply?: string) => void): () => void {
  const request = (url.startsWith('https:') ? https : http).request(url, { method: 'POST', agent: false })
  request.on('socket', (socket) => socket.unref())
  request.on('error', () => done())
  request.on('response', (response) => void text(response).then(done, () => done()))
  request.end(body)
  return () => void request.destroy()
}
