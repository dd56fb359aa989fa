// Next.js checks the internet for a newer version. This restricts every dev server to loopback.
const dns = require('node:dns')

const { lookup } = dns
dns.lookup = (hostname, ...rest) => {
  if (/^(localhost|127\.0\.0\.1|::1?|0\.0\.0\.0)$/.test(hostname)) return lookup(hostname, ...rest)
  process.nextTick(rest.at(-1), Object.assign(new Error(`${hostname} is off limits`), { code: 'ENOTFOUND' }))
}
