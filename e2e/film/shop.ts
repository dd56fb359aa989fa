import { html } from '../rig/index.ts'
import { BLUE, GREEN, RED, solidPng } from './helpers.ts'

const png = (colour) => (_request, response) =>
  response.writeHead(200, { 'content-type': 'image/png' }).end(solidPng(colour))

/**
 * A page whose toast shows for 300 ms.
 * The green image is an <img>, and the blue one comes from an imported style sheet.
 */
export const SHOP = {
  '/': html(
    `<header></header><main><h1>Your trip</h1>
<section><img src="/seat.png" alt=""><div><b>Berlin to Lisbon</b><br>Seat 14C, Friday 07:40</div></section>
<x-price></x-price><p data-tapline-private>Ada Lovelace, 12 Marsh Lane</p><canvas width="340" height="70"></canvas>
<input id="name" placeholder="Name on the card"><button id="pay">Pay</button><a href="/done">Receipt</a></main>
<noscript>Enable scripts</noscript><script src="/app.js"></script>`,
    '<link rel="stylesheet" href="/css/app.css"><style>b{border:2px solid var(--edge,teal);border-top:0}</style><style id="made"></style>',
  ),
  '/done': html('<h1>Thank you</h1>'),
  '/css/app.css': `@import "theme.css";
body{margin:0;font:16px/1.5 sans-serif}main{display:grid;gap:14px;padding:0 20px}h1,p{margin:0}
section{display:flex;gap:14px;align-items:center}img{width:64px;height:64px;border-radius:12px}
input,button{padding:12px;border:1px solid #999;border-radius:10px;font:inherit}
#toast{position:fixed;inset:auto 20px 90px;padding:20px;border-radius:10px;background:rgb(${RED});color:#fff;animation:in 40ms}
h1{font:italic 1em var(--face,serif);font-size:2em}
@keyframes in{from{opacity:0}}
@media (prefers-color-scheme:dark){body{background:#111;color:#eee}}`,
  '/css/theme.css': 'header{height:56px;margin-bottom:16px;background:url(../banner.png)}',
  '/seat.png': png(GREEN),
  '/banner.png': png(BLUE),
  '/unused.png': png(RED),
  '/app.js': `customElements.define('x-price', class extends HTMLElement {
  connectedCallback() {
    const sheet = new CSSStyleSheet()
    sheet.replaceSync('b{font-size:28px}')
    Object.assign(this.attachShadow({ mode: 'open' }), { innerHTML: 'Total <b>€49.00</b>', adoptedStyleSheets: [sheet] })
  }
})
fetch('/unused.png')
document.querySelector('#pay').onclick = function pay() {
  const toast = Object.assign(document.createElement('div'), { id: 'toast', textContent: 'Payment failed' })
  made.sheet.insertRule('#toast{font-weight:700}')
  document.body.append(toast)
  // Count from the toast's first frame, since a busy machine may draw nothing for 300 ms.
  requestAnimationFrame(() => setTimeout(() => toast.remove(), 300))
}`,
}
