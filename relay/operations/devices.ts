import * as z from 'zod'
import { shortUrl } from '../model/base/addresses.ts'
import { screenOf } from '../model/kinds/device.ts'
import { allAbout } from '../model/phone.ts'
import { listDevices, stateText } from '../model/presence.ts'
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
      ...devices.map(({ id, os, paused, url, info, ...device }) => {
        const { pixelRatio, safeArea } = info
        const screen = screenOf(info)
        const facts = [
          os,
          screen && words(screen.join('×'), pixelRatio && `@${pixelRatio}x`),
          safeArea && `safe area ${compact(safeArea)}`,
          url && shortUrl(url),
        ]
        const settings = !!info.settings && `  ${clip(allAbout(info), 1500)}`
        return paragraph(
          `${id}  ${deviceLabel(device)}  ${stateText(device)}${paused ? ', paused' : ''}  ${clip(facts.filter(Boolean).join(', '), 200)}`,
          settings,
        )
      }),
    ) || 'No phone has paired. `tapline status` shows the pairing link.',
})
