/** The entry of `modules/steps.js`. It records what a replay needs in order to repeat the person's actions. */
import { provideModule } from '../module-scripts.ts'
import { recordPresses } from '../steps/presses.ts'
import { recordAnswers, recordScrolls, recordTravel } from '../steps/surroundings.ts'
import { recordTyping } from '../steps/typing.ts'

provideModule({
  needs: 2,
  records: ['replay'],
  start(kernel) {
    for (const start of [recordPresses, recordTyping, recordScrolls, recordTravel, recordAnswers])
      kernel.guard(start)(kernel)
  },
})
