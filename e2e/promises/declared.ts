// The part of the surface that the built product declares.
import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { posix } from 'node:path'
import { promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { build } from 'esbuild'
import { CLI } from '../rig/index.ts'
import { built, builtUrl, readBuilt } from './case.ts'

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found)

export async function packageExports() {
  const files = readdirSync(built('entries'), { recursive: true }).filter((name) => name.endsWith('.js'))
  const lists = files.map(async (file) => {
    const entry = file.replaceAll('\\', '/').slice(0, -3)
    const options = { entryPoints: [built(`entries/${file}`)], format: 'esm', metafile: true, write: false }
    const [{ exports }] = Object.values((await build(options)).metafile.outputs)
    const [source] = matches(readBuilt(`entries/${entry}.d.ts`), /'(.+)\.js'/g)
    const declarations = readBuilt(posix.join('entries', posix.dirname(entry), `${source}.d.ts`))
    const types = matches(declarations, /^export (?:type|interface) (\w+|\{[^}]*)/gm)
    return [...exports, ...types.flatMap((names) => names.match(/\w+/g)).map((name) => `type ${name}`)].map(
      (name) => `export tapline/${entry} ${name}`,
    )
  })
  return (await Promise.all(lists)).flat()
}

/** Gets the help of many commands from one process, which imports the CLI again for each. */
async function helpOf(names) {
  const script = `for (const name of ${JSON.stringify(names)}) {
    process.argv = ['node', ...name.split(' '), '--help']
    await import(${JSON.stringify(builtUrl('cli.js'))} + '?' + name)
    await new Promise((resolve) => process.once('beforeExit', resolve))
  }`
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script])
  return stdout.split('Usage: ').slice(1)
}

export async function commands(names = ['tapline']) {
  const lines = []
  const below = []
  for (const [index, help] of (await helpOf(names)).entries()) {
    const name = names[index]
    const section = (heading) =>
      help
        .split('\n\n')
        .filter((block) => heading.test(block))
        .join('\n')
    const terms = matches(section(/^Options:/), /^ {2}(-\S+(?: \S+)*)/gm).filter(
      (term) => term !== '-h, --help',
    )
    const children = matches(section(/^(?!Options|Example|Arguments).*:\n/), /^ {2}(?!help\b)([a-z]\w*)/gm)
    lines.push(`command ${help.split('\n')[0].replace(' [options]', '')}`)
    lines.push(...terms.flatMap((term) => term.split(', ')).map((flag) => `flag ${name} ${flag}`))
    below.push(...children.map((child) => `${name} ${child}`))
  }
  return below.length > 0 ? [...lines, ...(await commands(below))] : lines
}

export async function mcpTools(tapline) {
  const client = new Client({ name: 'test', version: '1' })
  const server = { command: process.execPath, args: [CLI, 'mcp', '--ask-project'] }
  await client.connect(new StdioClientTransport({ ...server, env: { TAPLINE_HOME: tapline.home } }))
  const { tools } = await client.listTools().finally(() => client.close())
  return tools.flatMap(({ name, inputSchema: { properties, required = [] } }) => [
    `mcp ${name}`,
    ...Object.entries(properties).flatMap(([field, { type, enum: values = [] }]) => [
      `mcp ${name} ${field}: ${type}${required.includes(field) ? ', required' : ''}`,
      ...values.map((value) => `mcp ${name} ${field} = ${value}`),
    ]),
  ])
}

/** Lists the routes that the relay's bundle registers with its router, except those under /api, which are internal. */
export function routerRoutes() {
  const code = readdirSync(built('.'))
    .filter((name) => /^(relay|chunk-\w+)\.js$/.test(name))
    .map(readBuilt)
  return [...code.join().matchAll(/\.(get|post|put|patch|delete)\("(\/(?!api\/)[^"]*)",/g)].map(
    ([, method, path]) => `${method.toUpperCase()} ${path}`,
  )
}
