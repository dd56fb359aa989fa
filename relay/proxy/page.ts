export type Language = 'en' | 'zh'

export interface Page {
  lang: Language
  title: string
  paragraphs: string[]
  /** Trusted markup, placed after the paragraphs. Links, buttons, inputs, lists and images are styled. */
  html?: string
  /** Trusted markup for the end of `<head>`. */
  head?: string
}

const STYLE = `
:root{color-scheme:light dark;--page:#f3f5f7;--card:#fff;--text:#14181f;--soft:#525c6b;--line:#d9dee5;--accent:#0a7358;--on-accent:#fff}
@media (prefers-color-scheme:dark){:root{--page:#0e1116;--card:#191e26;--text:#eef1f5;--soft:#a6b0be;--line:#303845;--accent:#4fd6ac;--on-accent:#06231b}}
*{box-sizing:border-box}
[hidden]{display:none!important}
body{margin:0;min-height:100vh;min-height:100dvh;display:flex;padding:20px;background:var(--page);color:var(--text);font:16px/1.55 system-ui,-apple-system,"Segoe UI",Roboto,"PingFang SC","Microsoft YaHei",sans-serif;-webkit-text-size-adjust:100%}
main{margin:auto;width:100%;max-width:440px;min-width:0;padding:28px 24px;background:var(--card);border:1px solid var(--line);border-radius:18px;overflow-wrap:break-word}
header{color:var(--accent);font-size:14px;font-weight:700;letter-spacing:.02em}
header::before{content:"";display:inline-block;width:12px;height:12px;margin-right:8px;vertical-align:-1px;border:3px solid;border-radius:50%;box-sizing:border-box}
h1{margin:14px 0 0;font-size:23px;line-height:1.25}
p,ol,ul,pre,form{margin:12px 0 0}
p,li{color:var(--soft)}
ol,ul{padding-left:22px}
a{color:var(--accent)}
code,pre{font:14px/1.5 ui-monospace,Menlo,Consolas,monospace;background:var(--page);color:var(--text);border-radius:6px}
code{padding:2px 5px}
pre{padding:12px;white-space:pre-wrap;word-break:break-all}
pre code{padding:0}
img,svg{display:block;max-width:100%;height:auto;margin:16px auto 0}
input,button,.button{display:block;width:100%;min-height:48px;margin-top:12px;padding:11px 14px;border-radius:12px;font:inherit}
input{border:1px solid var(--line);background:var(--page);color:inherit}
button,.button{border:0;background:var(--accent);color:var(--on-accent);font-weight:600;text-align:center;text-decoration:none;cursor:pointer}
`

/** One of Tapline's own pages. It loads no other files, so it still displays when everything else is down. */
export function renderPage({ lang, title, paragraphs, html = '', head = '' }: Page): string {
  return `<!doctype html>
<html lang="${lang === 'zh' ? 'zh-Hans' : 'en'}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
${head}
</head>
<body>
<main>
<header>Tapline</header>
<h1>${escapeHtml(title)}</h1>
${paragraphs.map((text) => `<p>${escapeHtml(text)}</p>`).join('\n')}
${html}
</main>
</body>
</html>
`
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
}

/** The result is safe between tags and inside a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character)
}

/** Returns Chinese if the browser ranks it above English, and otherwise English. */
export function pageLanguage(acceptLanguage: string | undefined): Language {
  let best: { lang: Language; weight: number } = { lang: 'en', weight: 0 }
  for (const range of (acceptLanguage ?? '').toLowerCase().split(',')) {
    const lang = /^\s*(en|zh)(?![a-z])/.exec(range)?.[1] as Language | undefined
    const weight = Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1)
    if (lang && weight > best.weight) best = { lang, weight }
  }
  return best.lang
}
