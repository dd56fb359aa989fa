import { describe, expect, test } from 'vitest'
import { jsonConfig } from './json-config.ts'
import { tomlConfig } from './toml-config.ts'

const server = { command: 'C:\\Program Files\\节点\\node.exe', args: ['/a b/$&/cli.js', 'mcp'] }
const moved = { command: '/usr/bin/node', args: ['/new]/cli.js', 'mcp'] }

describe.each([
  [
    'JSON',
    jsonConfig,
    [
      '{}',
      '{ }\n',
      '\uFEFF{\r\n\t// mine\r\n\t"a": 1,\r\n}',
      '{"mcpServers":{}}',
      '{\n  "mcpServers": { // list\n    "x": {} /* keep */\n  }\n}\n',
    ],
    ['{"a":', '[]', '{"mcpServers":[]}'],
  ],
  [
    'TOML',
    tomlConfig,
    [
      '',
      'model = "x"',
      '\uFEFF# mine\r\nmodel = "x"\r\n',
      '[mcp_servers.other]\ncommand = "x" # keep\n\n# last word\n',
    ],
    ['model = ', 'mcp_servers = { other = {} }'],
  ],
])('%s', (_name, format, texts, unusable) => {
  test.each(texts)('adding, updating and removing gives back %j', (text) => {
    const added = format.add(text, server)
    expect(format.read(added).server).toMatchObject(server)
    expect(format.add(added, server)).toBe(added)
    const updated = format.add(added, moved)
    expect(format.read(updated).server).toMatchObject(moved)
    expect(format.remove(updated, !format.read(text).hasSection)).toBe(text)
  })

  test.each(unusable)('refuses %j', (text) => {
    expect(() => format.add(text, server)).toThrow()
  })
})

test('what a host or the user has written around the entry stays', () => {
  expect(jsonConfig.remove('{"mcpServers": {"x": 1, // why\n "tapline": {}\n}}', true)).toBe(
    '{"mcpServers": {"x": 1 // why\n \n}}',
  )
  expect(
    jsonConfig.read(jsonConfig.add('{"mcpServers":{"tapline":{"env":{"A":"1"}}}}', server)).server,
  ).toEqual({ ...server, env: { A: '1' } })
  const grown = `${tomlConfig.add('a = 1\n', server)}[mcp_servers.tapline.env]\nA = "1"\n# theirs\n[next]\nb = 2\n`
  expect(tomlConfig.remove(grown, false)).toBe('a = 1\n# theirs\n[next]\nb = 2\n')
})
