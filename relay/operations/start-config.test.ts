import { expect, test } from 'vitest'
import { configOf, startInput } from './start-config.ts'

const config = (input, last) => configOf(startInput.parse(input), '.', last)

test('conversations are on port 8787 unless told, and alone they open no tunnel', () => {
  expect(config({ conversations: true })).toMatchObject({ port: 8787, exposure: { mode: 'loopback' } })
  expect(config({ conversations: true, target: '5173', port: 9000 })).toMatchObject({
    port: 9000,
    exposure: { mode: 'quick' },
  })
  const onFreePort = config({ conversations: true, port: 0 })
  expect([onFreePort.port, config({ conversations: true }, onFreePort).port, config({}).port]).toEqual([
    undefined,
    undefined,
    undefined,
  ])
})
