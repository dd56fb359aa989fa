import { generate } from 'selfsigned'

let made: ReturnType<typeof make> | undefined

/**
 * Returns a CA and a certificate that it signed for `*.trycloudflare.com`,
 * generated once per process. The keys stay in memory.
 */
export function edgeCertificate() {
  made ??= make()
  return made
}

async function make() {
  const common = { keyType: 'ec', algorithm: 'sha256', notBeforeDate: new Date(Date.now() - 60_000) } as const
  const authority = await generate([{ name: 'commonName', value: 'Tapline test authority' }], {
    ...common,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  })
  const edge = await generate([{ name: 'commonName', value: 'trycloudflare.com' }], {
    ...common,
    ca: { key: authority.private, cert: authority.cert },
    extensions: [
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [{ type: 2, value: '*.trycloudflare.com' }] },
    ],
  })
  return { ca: authority.cert, cert: edge.cert, key: edge.private }
}
