const MASK = '[redacted]'

/** Removes secrets from cloudflared's output, so that it is safe to save and to print. */
export function createRedactor(secrets: string[]): (text: string) => string {
  return (text) =>
    secrets
      .filter(Boolean)
      .reduce((rest, secret) => rest.replaceAll(secret, MASK), text)
      // A failed request is logged with its whole URL, which can hold the app's tokens,
      // or Tapline's in another encoding.
      .replace(/(\bdest="?\w+:\/\/[^/\s]+\/)\S+/g, `$1${MASK}`)
      .replace(/(Environmental variables ).*/, `$1${MASK}`)
      .replace(/\p{Cc}/gu, ' ')
}
