import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { createInjector, isPageRequest } from './inject.ts'

const TAG = '<script src="/p.js"></script>'
const latin1 = (text) => Buffer.from(text, 'latin1')
const utf16le = (text) => Buffer.from(text, 'utf16le')
const utf16be = (text) => utf16le(text).swap16()

async function expectAtEveryChunkSize(input, output, type = 'text/html') {
  for (let size = 1; size <= Math.max(1, input.length); size++) {
    const chunks = Array.from({ length: Math.ceil(input.length / size) }, (_, i) =>
      input.subarray(i * size, (i + 1) * size),
    )
    const injector = createInjector({ tag: TAG, amendMeta: (policy) => `${policy} more` }, type)
    expect((await buffer(Readable.from(chunks).pipe(injector))).toString('latin1')).toBe(
      output.toString('latin1'),
    )
  }
}

test.each([
  ['a usual page', '<!DOCTYPE html>\n<html lang="en">\n<HEAD>|<script>1</script></head><head>', latin1],
  ['decoys', '<!-- <head> --><!doctype html><html a="<head>"><head b=">">|<title>', latin1],
  ['no head', '<!doctype html>\n|<body><header>', latin1],
  ['a script before the head', '<html>|<script>"<head>"</script><head>', latin1],
  ['text alone', '<!doctype html>|&amp; so', latin1],
  ['an end tag first', '<!doctype html>|</p>x', latin1],
  ['an XML declaration', '<?xml version="1.0"?><html><head>|', latin1],
  ['an unfinished comment', '<!doctype html>|<!-- x', latin1],
  ['nothing', '|', latin1],
  ['GBK', '<!-- \xb6\xa9 --><head>|<title>\xb5\xa5\x81\x5c</title>', latin1],
  ['a UTF-8 mark', '\xef\xbb\xbf<!doctype html>|<p>\xe8\xae\xa2', latin1],
  ['UTF-16LE', '\ufeff<!doctype html><head>|<title>订单😀</title><p>', utf16le],
  ['UTF-16BE', '\ufeff<!doctype html><head>|<title>订单😀</title><p>', utf16be],
  ['UTF-16 with no mark', '<head>|订单', utf16le, 'text/html; charset=UTF-16'],
])('injects into %s', async (_, page, encode, type) => {
  await expectAtEveryChunkSize(encode(page.replace('|', '')), encode(page.replace('|', TAG)), type)
})

test('amends meta policies in the head only, and keeps the line count', async () => {
  const meta = (content) => `<META http-equiv=Content-Security-Policy content=${content} id="x">`
  const page = (tag, policy) =>
    latin1(
      `<head>${tag}<title>a &lt; b</title><script>'${meta('a')}'</script>\n${meta(policy)}</head><body>${meta('b')}`,
    )
  await expectAtEveryChunkSize(
    page('', '"default-src\n &#39;none&#39;"'),
    page(TAG, `"default-src 'none' more"\n`),
  )
})

const browser = { 'user-agent': 'Mozilla/5.0' }
test.each([
  [{ 'sec-fetch-dest': 'iframe' }, true],
  [{ 'sec-fetch-dest': 'empty', 'sec-fetch-mode': 'navigate' }, true],
  [{ 'sec-fetch-dest': 'empty', accept: 'text/html' }, false],
  [{ ...browser, accept: 'text/html,application/xhtml+xml,application/xml;q=0.9' }, true],
  [{ ...browser, accept: 'text/html, application/xhtml+xml' }, false],
  [{ accept: 'text/html' }, true],
  [{ accept: '*/*' }, false],
])('%j asks for a page: %s', (headers, expected) => expect(isPageRequest(headers)).toBe(expected))
