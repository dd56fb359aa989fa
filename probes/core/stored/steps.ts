import type { Json } from '../wire.ts'

/**
 * Recursive work that can be suspended. A task yields each subtask, and is resumed with that subtask's
 * result. `yield*` would do the same, but the build compiles it to a helper that uses the page's own globals.
 */
export interface Task extends Generator<Task, Json, Json> {}

/** Does a little more of the work. Returns undefined until the work is done. */
export type Step = () => { result: Json } | undefined

const PARTS_IN_A_STEP = 500

export function inSteps(task: Task): Step {
  const stack = [task]
  let result: Json = null
  return () => {
    for (let count = 0; count < PARTS_IN_A_STEP; count++) {
      const next = stack[stack.length - 1]?.next(result)
      if (!next) return { result }
      if (next.done) {
        stack.pop()
        result = next.value
      } else stack.push(next.value)
    }
    return undefined
  }
}

export function finish(task: Task): Json {
  const step = inSteps(task)
  for (;;) {
    const done = step()
    if (done) return done.result
  }
}
