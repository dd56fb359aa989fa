import type { Kernel } from './kernel.ts'

/** The URL to record. A socket that opened during a pause has its later messages recorded, but not its query string. */
export function socketUrl(kernel: Pick<Kernel, 'wasPausedAt'>, url: string, openedAt: number): string {
  return kernel.wasPausedAt(openedAt) ? url.replace(/\?.*/, '') : url
}
