/** The entry point of the worker thread that plans large scripts. */
import { parentPort } from 'node:worker_threads'
import { errorMessage } from '../errors.ts'
import { createProject } from '../sources/files.ts'
import { planScript } from './plan.ts'
import type { Job, Outcome } from './planner.ts'

parentPort?.on('message', async ({ id, script, root, build }: Job) => {
  const outcome: Outcome = await planScript(script, { project: createProject(root), build }).then(
    (plan) => ({ id, plan }),
    (error) => ({ id, failure: errorMessage(error) }),
  )
  parentPort?.postMessage(outcome)
})
