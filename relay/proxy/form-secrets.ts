import type { IncomingMessage } from 'node:http'
import { Parser } from 'htmlparser2'
import { secretKindOfField } from '../../probes/core/secret-names.ts'

/**
 * Collects the values that people submit in secret form fields, since a server may repeat them in an error
 * page or a log.
 */
export interface FormSecrets {
  notePage(html: string): void
  /** Call this before the request's body is consumed. */
  noteRequest(request: IncomingMessage, path: string): void
}

const MAX_NAMES = 500
const MAX_VALUES = 40
const MAX_BODY_BYTES = 256 * 1024
/** A shorter value would match too much ordinary text. */
const SHORTEST = 4
const MULTIPART_FIELD = /; name="([^"\r\n]{1,200})"\r\n\r\n([^\r\n]{1,500})\r\n--/g

/** `known` is the masker's list of values to hide. */
export function createFormSecrets(known: string[]): FormSecrets {
  const names = new Set<string>()

  function noteField(name: string, value: string): void {
    const isSecret = names.has(name) || secretKindOfField([name], false)
    if (!isSecret || value.trim().length < SHORTEST || known.includes(value)) return
    if (known.push(value) > MAX_VALUES) known.shift()
  }

  function noteFields(text: string, isMultipart = false): void {
    if (isMultipart)
      for (const [, name = '', value = ''] of text.matchAll(MULTIPART_FIELD)) noteField(name, value)
    else for (const [name, value] of new URLSearchParams(text)) noteField(name, value)
  }

  return {
    notePage(html) {
      if (!/<input/i.test(html)) return
      const parser = new Parser({
        onopentag(tag, { type, name, id, autocomplete, placeholder }) {
          const isSecret =
            /^password$/i.test(type ?? '') || secretKindOfField([autocomplete, id, placeholder], false)
          if (tag === 'input' && name && isSecret && names.size < MAX_NAMES) names.add(name)
        },
      })
      parser.end(html)
    },
    noteRequest(request, path) {
      noteFields(path.split('?')[1] ?? '')
      const type = request.headers['content-type'] ?? ''
      if (!/x-www-form-urlencoded|multipart\/form-data/.test(type)) return
      const chunks: Buffer[] = []
      let bytes = 0
      request.on('data', (chunk: Buffer) => {
        if (bytes < MAX_BODY_BYTES) chunks.push(chunk)
        bytes += chunk.length
      })
      request.once('end', () => noteFields(Buffer.concat(chunks).toString(), type.includes('multipart')))
    },
  }
}
