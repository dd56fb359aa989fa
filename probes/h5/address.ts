import { parseReportUrl } from '../core/report-url.ts'
import { shortHash } from '../core/text.ts'
import { storage } from './storage.ts'
import type { RelayAddress } from './transport.ts'

/**
 * A pasted probe's code still has the old address after the relay moves,
 * so an address entered on the card is kept in storage.
 */
export function createAddress(pastedUrl: string): RelayAddress {
  const storageKey = `tapline:address:${shortHash(pastedUrl)}`
  return {
    url: parseReportUrl(storage.read(storageKey)) || pastedUrl,
    remember: (url) => void storage.write(storageKey, url),
  }
}
