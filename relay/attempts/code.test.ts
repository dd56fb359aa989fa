import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { readCodeState } from './code.ts'

test('the code’s hash follows its contents alone, and no command of the repository’s is run', async () => {
  const root = mkdtempSync(join(tmpdir(), 'tapline-code-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: root })
  const hashWith = async (text) => {
    writeFileSync(join(root, 'app.js'), text)
    return (await readCodeState(root)).hash
  }
  writeFileSync(join(root, '.gitattributes'), '*.js filter=own\n')
  const outsideGit = await hashWith('one\n')
  git('init', '-q')
  git('add', '-A')
  git('commit', '-qm', 'One', '--no-gpg-sign')
  for (const key of ['filter.own.clean', 'core.fsmonitor']) git('config', key, 'touch ran.log; cat')
  expect(await hashWith('two\n')).not.toBe(outsideGit)
  expect(await hashWith('one\n')).toBe(outsideGit)
  expect(existsSync(join(root, 'ran.log'))).toBe(false)
})
