import type { ProbeModule } from '../../core/kernel.ts'
import { startFilm } from './film.ts'
import { startRows } from './rows.ts'

export const screenModule: ProbeModule = {
  needs: 2,
  records: ['film', 'screen'],
  start(kernel) {
    kernel.guard(startRows)(kernel)
    kernel.guard(startFilm)(kernel)
  },
}
