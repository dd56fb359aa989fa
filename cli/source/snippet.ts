import * as z from 'zod'
import { notRunning } from '../../relay/control/call.ts'
import { liveStatus } from '../../relay/control/relay-calls.ts'
import { UsageError } from '../../relay/errors.ts'
import { argument, flag } from '../../relay/operations/fields.ts'
import { callerOperation } from '../../relay/operations/operation.ts'
import { ensureSession } from '../../relay/store/project.ts'
import { marked } from './insert.ts'
import { LANGUAGES } from './snippets.ts'

const NAMES = Object.keys(LANGUAGES) as (keyof typeof LANGUAGES)[]
const ALIASES = new Map(
  Object.entries({
    js: 'javascript',
    ts: 'typescript',
    py: 'python',
    golang: 'go',
    sh: 'shell',
    bash: 'shell',
  }),
)

export const snippet = callerOperation({
  name: 'snippet',
  input: z.object({
    language: argument(
      'the language of the file that it goes into',
      z.preprocess(
        (typed) => ALIASES.get(String(typed).toLowerCase()) ?? String(typed).toLowerCase(),
        z.enum(NAMES, { error: `use ${NAMES.join(', ')}` }),
      ),
    ),
    name: flag(
      '<name>',
      'the probe’s name, such as checkout.submit',
      z
        .string()
        .regex(/^[\p{L}\d_.:/-]{1,100}$/u, 'use letters, digits and dots, such as checkout.submit')
        .default('area.step'),
    ),
    hypothesis: flag(
      '<id>',
      'the hypothesis that it tests, such as H1',
      z
        .string()
        .regex(/^H\d[\w,]*$/, 'use H1, H2 and so on')
        .optional(),
    ),
    var: flag(
      '<name>',
      'a variable to record',
      z.array(z.string().regex(/^[A-Za-z_$][\w$.]*$/, 'use a name such as total or order.id')).default([]),
    ),
    via: flag(
      '<way>',
      'print a line, or post it over http',
      z.enum(['print', 'http'], { error: 'use print or http' }).optional(),
    ),
  }),
  async run({ language: name, via: asked, var: vars, ...probe }, caller) {
    const language = LANGUAGES[name]
    if (language.comment === '#' && language !== LANGUAGES.python && vars.some((text) => /\W/.test(text)))
      throw new UsageError(
        'bad_input',
        'A shell variable’s name has no dot or $.',
        'Give it as in --var total.',
      )
    const recording = await ensureSession(caller)
    const url = (await liveStatus(recording))?.localUrl
    // A page's console is always recorded, but a server's output is recorded only under `observe`. So if a relay is
    // running, a server's probe posts to it.
    const posts = asked ? asked === 'http' : !!url && language !== LANGUAGES.javascript
    if (asked === 'http' && !url) throw notRunning()
    const write = (!posts && language.print) || language.http
    const via = write === language.http ? 'http' : 'print'
    const region = (lines: string[], label: string): string =>
      marked(lines, recording.id, label, [`${language.comment} `, '']).join('\n')
    caller.progress?.(
      via === 'http'
        ? 'This probe posts to TAPLINE_URL, or else to the running relay.'
        : 'This probe prints a line, which is recorded in an app on the phone and under `tapline observe`. For a server that runs by itself, add --via http.',
    )
    return {
      session: recording.id,
      language: name,
      via,
      imports:
        language.imports && region(language.imports[via], 'imports: once in a file, after its package line'),
      code: region(write({ ...probe, vars, url: url ?? '' }), probe.name),
    }
  },
  render: ({ imports, code }) => (imports ? `${imports}\n\n${code}` : code),
})
