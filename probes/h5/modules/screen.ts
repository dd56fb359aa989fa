/** The entry of `modules/screen.js`. */
import { provideModule } from '../module-scripts.ts'
import { startFilm } from '../screen/film.ts'
import { startRows } from '../screen/rows.ts'

provideModule({
  needs: 2,
  records: ['film', 'screen'],
  start(kernel) {
    kernel.guard(startRows)(kernel)
    kernel.guard(startFilm)(kernel)
  },
})
