import { execFileSync } from 'node:child_process'

/** Commits `files` to a new repository in the project, and returns a function that runs git there. */
export function commit(tapline, files: Record<string, string | Buffer>) {
  const settings = [
    'user.name=Test',
    'user.email=test@example.com',
    'core.autocrlf=false',
    'commit.gpgsign=false',
    // After a large commit git packs in the background, and would still be writing when the folder is removed.
    'gc.auto=0',
  ]
  const git = (...args) =>
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: tapline.root,
      encoding: 'utf8',
    })
  for (const [path, content] of Object.entries(files)) tapline.write(path, content)
  git('init', '-q')
  git('add', '.')
  git('commit', '-qm', 'Add the app')
  return git
}
