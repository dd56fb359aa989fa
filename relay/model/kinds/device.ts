import type { DeviceInfo } from '../../../probes/core/wire.ts'
import { words } from '../../plain.ts'
import { fieldsOf } from '../base/json.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const description = is.object({
  /** Such as "Pixel 7". */
  name: is.string,
  os: is.string,
  browser: is.string,
  info: is.object({ platform: is.string }) as is.Schema<DeviceInfo>,
})
export type DeviceDescription = is.TypeOf<typeof description>

/** The first mini-program probe sends `{width, height}`. Every other probe sends a pair. */
export function screenOf({ screen }: DeviceInfo): [width: number, height: number] | undefined {
  const [width, height] = Array.isArray(screen) ? screen : [fieldsOf(screen).width, fieldsOf(screen).height]
  return typeof width === 'number' && typeof height === 'number' ? [width, height] : undefined
}

export const device = defineKind({
  schema: byName({ paired: is.nothing, joined: description, updated: description }),
  isEvidence: false,
  text: ({ name, data }) => words(name, data && `${data.name}, ${data.browser}`),
})
