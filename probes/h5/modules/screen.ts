/** The entry of `modules/screen.js`. */
import { provideModule } from '../module-scripts.ts'
import { screenModule } from '../screen/module.ts'

provideModule(screenModule)
