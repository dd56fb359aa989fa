#!/usr/bin/env node
/**
 * The `tapline` command. An agent runs a few small commands over and over, and most of their time goes on loading code.
 * So those commands run from one small CommonJS bundle, with V8's code cache kept beside it.
 */
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'
import { QUICK_COMMANDS } from './quick.json'

const [, , command = ''] = process.argv

if (QUICK_COMMANDS.includes(command)) {
  const filename = join(__dirname, 'quick.cjs')
  // V8 caches only the code that has run, so each command has its own cache.
  const cacheFile = `${filename}.${command}-${process.versions.v8}-${process.arch}.cache`
  const cachedData = quietly(() => readFileSync(cacheFile))
  const script = new Script(`(function(require,importBuilt){${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    cachedData,
  })
  if (!cachedData || script.cachedDataRejected) process.once('exit', () => save(cacheFile, script))
  script.runInThisContext()(require, importBuilt)
} else {
  void importBuilt('./cli.js')
}

function importBuilt(name: string): Promise<unknown> {
  return import(name)
}

function save(file: string, script: Script): void {
  quietly(() => {
    writeFileSync(`${file}.${process.pid}`, script.createCachedData())
    renameSync(`${file}.${process.pid}`, file)
  })
}

/** Ignores errors, because the cache is optional, and may be missing or impossible to write. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
