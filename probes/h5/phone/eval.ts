import { inLanguage } from '../../core/badge-text.ts'
import { isError, read } from '../../core/capture.ts'
import { refuseIfPaused } from '../../core/commands.ts'
import type { Kernel, ProbeModule } from '../../core/kernel.ts'
import { type Commands, EVAL_REFUSALS } from '../../core/wire.ts'
import type { CardHost } from '../ui/card-host.ts'

/** The module that the relay serves for one expression. Loading it does not evaluate the expression. */
type ExpressionModule = ProbeModule & { evaluate(): unknown }
type Outcome = Omit<Commands['eval']['result'], 'expression'>

/** Stores the address of the one relay that the person has allowed to run code. */
const ALLOWED_KEY = 'tapline:eval-allowed'

/** The card's other text comes from the relay, but the relay must not write the question that asks for trust in it. */
const QUESTION = {
  title: ['Let the developer run code in this page?', '允许开发者在本页运行代码吗？'],
  detail: [
    'They could then read or change anything here, and act as you on this site, except while recording is paused. Allow it only if you trust who sent you this link:',
    '允许后，除暂停记录期间外，对方可以读取或修改本页的任何内容，并以你的身份操作本网站。请仅在信任此链接的发送者时允许：',
  ],
  allow: ['Allow', '允许'],
  deny: ['Don’t allow', '不允许'],
} as const

/**
 * Handles `tapline eval`. The expression arrives as a script, so it needs neither `unsafe-eval` nor a Trusted
 * Types policy for script text.
 */
export function evalCommand({ probe, relay, storage }: CardHost): ProbeModule {
  const { card } = probe
  // The relay that served this page needs no consent, as it supplies the code anyway.
  // The card may later be given another relay.
  const pagesOwnRelay = !relay.remember && relay.url.startsWith(`${location.origin}/`) && relay.url
  let denied: string | undefined

  function askPerson(): void {
    const { url } = relay
    const say = (name: keyof typeof QUESTION): string => inLanguage(navigator.language, QUESTION[name])
    card.state.consent = {
      title: say('title'),
      detail: `${say('detail')} ${url.split('/')[2]}`,
      allow: say('allow'),
      deny: say('deny'),
      answer(isAllowed) {
        if (isAllowed) storage.write(ALLOWED_KEY, url)
        else denied = url
        probe.record('lifecycle', isAllowed ? 'eval_allowed' : 'eval_denied')
        card.state.consent = undefined
        card.toggle()
      },
    }
    if (!card.state.open) card.toggle()
  }

  function checkAllowed(): void {
    refuseIfPaused(probe)
    if (relay.url === pagesOwnRelay || relay.url === storage.read(ALLOWED_KEY)) return
    if (relay.url === denied) throw new Error(EVAL_REFUSALS.denied)
    askPerson()
    throw new Error(EVAL_REFUSALS.asked)
  }

  return {
    commands: {
      async eval({ expression, token, timeoutMs }, kernel) {
        checkAllowed()
        const module = await kernel.load(`eval/${token}`).catch(() => {
          throw new Error(EVAL_REFUSALS.notLoaded)
        })
        checkAllowed()
        const outcome = await settle((module as ExpressionModule).evaluate, timeoutMs, kernel)
        refuseIfPaused(kernel)
        return { expression, ...withoutSecret(outcome, expression, kernel) }
      },
    },
  }
}

function settle(evaluate: () => unknown, timeoutMs: number, { clock }: Kernel): Promise<Outcome> {
  return new Promise((resolve) => {
    clock.after(timeoutMs, () => resolve({ pendingAfterMs: timeoutMs }))
    new Promise((evaluated) => evaluated(evaluate())).then(
      (value) => resolve({ value }),
      (thrown) => resolve({ threw: describeThrown(thrown) }),
    )
  })
}

function describeThrown(thrown: unknown): object {
  if (!isError(thrown)) return { value: thrown }
  // Drop the frames of the expression's own script. They contain the report key, and are of no use.
  const frames = String(read(thrown, 'stack') || '').split('\n')
  const stack = frames.filter((frame) => /:\d+/.test(frame) && !frame.includes('/__tapline/')).join('\n')
  return { name: read(thrown, 'name'), message: read(thrown, 'message'), ...(stack && { stack }) }
}

/**
 * Masking goes by keys, and a bare value has none. So use the expression's last name, as in
 * `localStorage.getItem('token')`.
 */
function withoutSecret(outcome: Outcome, expression: string, { masker }: Kernel): Outcome {
  const { value } = outcome
  const name = /([\w-]+)["'`\])\s;]*$/.exec(expression)?.[1] || ''
  const isSecret = typeof value === 'string' && masker.hidesField(name, value)
  return isSecret ? { value: masker.hide(value) } : outcome
}
