import { parseJson } from '../../probes/core/text.ts'
import type { Command } from '../../probes/core/wire.ts'
import { Refusal } from '../errors.ts'
import { decodeUtf8 } from '../ingest/body.ts'
import { readRequest, syncLimit } from './evidence-routes.ts'
import { type App, isSecret, notFound } from './http.ts'
import type { Services } from './services.ts'

/** What has passed between the relay and a page for one command, apart from its reply. */
interface Exchange {
  wasFetched: boolean
  posted: string
}

const MAX_POSTED_CHARACTERS = 64 * 1024 * 1024

const exchanges = new WeakMap<Command, Exchange>()

export function exchangeOf(command: Command): Exchange {
  const exchange = exchanges.get(command) ?? { wasFetched: false, posted: '' }
  exchanges.set(command, exchange)
  return exchange
}

/**
 * These routes accept only the token of a command that is still waiting. Starting a command takes the control token,
 * and only the target page learns the command's token. So the report key alone opens neither route.
 */
export function addCommandRoutes(routes: App, { hub, limits }: Pick<Services, 'hub' | 'limits'>): void {
  function waiting(token: string): Command | undefined {
    const commands = hub.peers().flatMap((peer) => peer.commands)
    return commands.find((command) => 'token' in command && isSecret(token, command.token))
  }

  routes.get('/modules/eval/:file', async (c) => {
    const command = waiting(c.req.param('file').replace(/\.js$/, ''))
    if (command?.name !== 'eval' || exchangeOf(command).wasFetched) throw notFound()
    exchangeOf(command).wasFetched = true
    const { expressionScript } = await import('../sources/expression-script.ts')
    return c.body(expressionScript(command.expression), 200, {
      'Content-Type': 'text/javascript; charset=utf-8',
    })
  })

  routes.post('/commands/:token', async (c) => {
    const command = waiting(c.req.param('token'))
    if (command?.name !== 'storage') throw notFound()
    const piece = parseJson<unknown>(decodeUtf8(await readRequest(c.env.incoming, syncLimit(limits))))
    const exchange = exchangeOf(command)
    if (typeof piece !== 'string' || exchange.posted.length > MAX_POSTED_CHARACTERS) {
      const hint = 'Send JSON strings, of at most 64 MiB in all.'
      throw new Refusal(400, {
        code: 'bad_piece',
        message: 'This part of the reply is too large or not a string.',
        hint,
      })
    }
    exchange.posted += piece
    return c.json({ ok: true })
  })
}
