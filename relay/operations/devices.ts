import * as z from 'zod'
import { shortUrl } from '../model/base/addresses.ts'
import { screenOf } from '../model/kinds/device.ts'
import { listDevices } from '../model/presence.ts'
import { clip, compact, paragraph, words } from '../plain.ts'
import { writerOperation } from './operation.ts'
import { deviceLabel } from './status-text.ts'

export const deviceList = writerOperation({
  name: 'device-list',
  input: z.object({}),
  write: (_input, { live, journal }) => ({
    devices: live?.devices() ?? listDevices(journal.state, [], journal.now()),
  }),
  render: ({ devices }) =>
    paragraph(
      ...devices.map(({ id, os, state, paused, url, info, ...device }) => {
        const { pixelRatio, safeArea } = info
        const screen = screenOf(info)
        const facts = [
          os,
          screen && words(screen.join('×'), pixelRatio && `@${pixelRatio}x`),
          safeArea && `safe area ${compact(safeArea)}`,
          url && shortUrl(url),
        ]
        return `${id}  ${deviceLabel(device)}  ${state}${paused ? ', paused' : ''}  ${clip(facts.filter(Boolean).join(', '), 200)}`
      }),
    ) || 'No phone has paired. `tapline qr` shows the code.',
})
