import { expect, test } from 'vitest'
import { pageLanguage, renderPage } from './page.ts'

test('text stays text, and trusted markup stays markup', () => {
  const page = renderPage({
    lang: 'en',
    title: '</title>',
    paragraphs: ['<b a="&">'],
    html: '<button>',
    head: '<base>',
  })
  expect(page).toContain('<title>&lt;/title&gt;</title>')
  expect(page).toContain('<p>&lt;b a=&quot;&amp;&quot;&gt;</p>\n<button>')
  expect(page).toContain('<base>\n</head>')
})

test.each([
  [undefined, 'en'],
  ['zh-CN,zh;q=0.9,en;q=0.8', 'zh'],
  ['en-US,zh', 'en'],
  ['en;q=0.5, ZH-tw', 'zh'],
  ['fr,zh;q=0', 'en'],
])('%s reads %s', (header, lang) => expect(pageLanguage(header)).toBe(lang))
