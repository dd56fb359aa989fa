import type { Kernel, ProbeModule } from '../core/kernel.ts'
import type { Call, ResultObserver } from '../core/patch.ts'
import { appStack, followCall, tryPatch } from './host-calls.ts'
import type { RequestSlots } from './request-slots.ts'
import { outcomeOf, type Surroundings } from './vendors.ts'

/** Each of the host's calls that makes a request, with its default method. */
export const REQUEST_METHODS: Record<string, string> = {
  request: 'GET',
  uploadFile: 'POST',
  downloadFile: 'GET',
}

/** Records the app's requests. The app still gets the host's own results and task. */
export function networkModule({ host, platform }: Surroundings, slots: RequestSlots): ProbeModule {
  function observe(kernel: Kernel, name: string, call: Call): ResultObserver | undefined {
    const [options] = call.args
    if (!options || typeof options !== 'object') return undefined
    const fields = {
      method: String(options.method || REQUEST_METHODS[name]).toUpperCase(),
      url: options.url,
      requestHeaders: options.header || options.headers,
      requestBody: options.data || options.formData,
    }
    const request = kernel.beginRequest(name, fields, { stack: appStack(call) })
    const release = slots.takeForApp()
    // Only Alipay returns a promise for a request with no callback, so elsewhere callbacks can be added.
    return followCall(kernel, call, platform !== 'alipay', (ending, result) => {
      release()
      if (ending === 'threw') request.finish({ error: result })
      else if (ending === 'returned') request.finish()
      else {
        const { status, headers, body, error } = outcomeOf(result)
        request.finish({ status, error, responseHeaders: headers, responseBody: body })
      }
    })
  }

  return {
    records: ['network'],
    start(kernel) {
      for (const name of Object.keys(REQUEST_METHODS)) {
        if (!tryPatch(kernel, host, name, (call) => observe(kernel, name, call)))
          kernel.record('lifecycle', 'unobserved', { api: name })
      }
    },
  }
}
