import { words } from '../../plain.ts'
import { lastingPath, shortUrl } from '../base/addresses.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const navigation = defineKind({
  schema: withAnyName(
    is.object({
      url: is.optional(is.string),
      serviceWorker: is.optional(is.boolean),
      frame: is.optional(is.boolean),
    }),
  ),
  isEvidence: true,
  text: ({ name, data }, origin) =>
    words(name, shortUrl(data.url, origin), data.serviceWorker && '(under a service worker)'),
  rank: () => 'context',
  step: ({ name, data }) => ({ what: `${name} ${lastingPath(data.url)}` }),
})
