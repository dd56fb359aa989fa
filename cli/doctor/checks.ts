import { errorMessage, TaplineError } from '../../relay/errors.ts'
import { checkBrowser } from './browser.ts'
import type { Check, Finding, Situation } from './check.ts'
import { checkCloudflared, checkListening, checkNode, checkStateFolder } from './computer.ts'
import { checkApi, checkDevServer, checkEdge, checkPublicAddress, checkRelay } from './hops.ts'

/** By name, in the order shown: this computer, then each hop from the dev server to the phone. */
const CHECKS: Record<string, Check> = {
  node: checkNode,
  'state folder': checkStateFolder,
  listening: checkListening,
  cloudflared: checkCloudflared,
  browser: checkBrowser,
  'dev server': checkDevServer,
  relay: checkRelay,
  'tunnel service': checkApi,
  'tunnel edge': checkEdge,
  'public address': checkPublicAddress,
}

export type Report = (Finding & { name: string })[]

/** Runs every check at once. One that throws costs no other. */
export function runChecks(situation: Situation): Promise<Report> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]): Promise<Report[number]> => {
      try {
        return { name, ...(await check(situation)) }
      } catch (error) {
        const hint = error instanceof TaplineError ? error.hint : undefined
        return { name, state: 'fail', message: errorMessage(error), hint }
      }
    }),
  )
}
