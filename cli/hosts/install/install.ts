import { readdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import * as z from 'zod'
import { builtPath } from '../../../relay/assets.ts'
import { TaplineError } from '../../../relay/errors.ts'
import { flag, toggle } from '../../../relay/operations/fields.ts'
import { names } from '../../../relay/operations/inputs.ts'
import { callerOperation, EXIT } from '../../../relay/operations/operation.ts'
import { paragraph, plain } from '../../../relay/plain.ts'
import { projectRoot } from '../../../relay/store/project.ts'
import { ownCommand, SKILLS, type Skill, skillFolder, withOwnCommand } from '../this-copy.ts'
import { CURSOR_ENV, HOSTS, type Host, isPresent, placesOf } from './hosts.ts'
import { createInstaller, type Installer, type InstallStep } from './installer.ts'

const hostNames = names
  .transform((typed) => typed.map((name) => name.toLowerCase().replace(/[- ]code$/, '')))
  .pipe(z.array(z.enum(HOSTS, { error: `use ${HOSTS.join(', ')}` })))

const installInput = z
  .object({
    host: flag('<name>', 'claude, codex, cursor or pi', hostNames.optional(), {
      note: 'default: all that are found',
    }),
    project: toggle('for this project only'),
    user: toggle('for you, in every project', { note: 'the default' }),
    dryRun: toggle('say what would change'),
  })
  .refine(({ project, user }) => !(project && user), {
    path: ['project'],
    error: 'give --project or --user, not both',
  })

interface Installation {
  scope: 'project' | 'user'
  hosts: readonly Host[]
  dryRun: boolean
  changes: InstallStep[]
}

function skillFiles(skill: Skill, target: string): Record<string, string> {
  const source = skillFolder(skill)
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(source, name)).isFile(),
  )
  return Object.fromEntries(
    files.map((name) => [join(target, name), withOwnCommand(readFileSync(join(source, name), 'utf8'))]),
  )
}

function extensionFiles(path: string): Record<string, string> {
  return { [path]: `export { default } from ${JSON.stringify(pathToFileURL(builtPath('pi.js')))}\n` }
}

/**
 * Adopts the installed files in a project that was copied, moved or cloned,
 * which has the files but no receipt for them.
 */
function adoptCopied(installer: Installer, root: string, named: readonly Host[]): void {
  for (const host of HOSTS) {
    const { skills, config, extension } = placesOf(host, root)
    const hasServer = config && installer.adoptServer(host, config)
    const hasExtension = extension && installer.adoptBundle(host, extension, extensionFiles(extension))
    if (!hasServer && !hasExtension && !named.includes(host)) continue
    for (const skill of SKILLS)
      installer.adoptBundle(host, join(skills, skill), skillFiles(skill, join(skills, skill)))
  }
}

function changeRows({ changes, dryRun }: Installation): string[] {
  return changes.map(({ path, action, reason }) => {
    const verb = dryRun && action !== 'left' && action !== 'unchanged' ? `would be ${action}` : action
    return `  ${plain(path)}: ${verb}${reason ? ` untouched, because ${plain(reason)}` : ''}`
  })
}

const isPartial = ({ changes }: Installation): boolean => changes.some(({ action }) => action === 'left')
const exitCode = (done: Installation): number => (isPartial(done) ? EXIT.failed : EXIT.done)

export const install = callerOperation({
  name: 'install',
  input: installInput,
  run({ host, project, dryRun = false }, { cwd }): Installation {
    const root = projectRoot(cwd)
    const hosts = host ?? HOSTS.filter((one) => isPresent(one, root))
    if (hosts.length === 0)
      throw new TaplineError(
        'no_host',
        'No agent host was found on this computer.',
        `Name one with --host: ${HOSTS.join(', ')}.`,
      )
    const installer = createInstaller(project ? root : homedir(), dryRun)
    if (project) adoptCopied(installer, root, hosts)
    const [command, cli] = ownCommand()
    for (const one of hosts) {
      const { skills, config, extension } = placesOf(one, project ? root : undefined)
      for (const skill of SKILLS)
        installer.addBundle(one, join(skills, skill), skillFiles(skill, join(skills, skill)))
      if (config)
        installer.addServer(one, config, {
          command,
          args: [cli, 'mcp'],
          ...(one === 'cursor' && { env: CURSOR_ENV }),
        })
      if (extension) installer.addBundle(one, extension, extensionFiles(extension))
    }
    return { scope: project ? 'project' : 'user', hosts, dryRun, changes: installer.finish() }
  },
  render: (done) =>
    paragraph(
      `Tapline for ${done.hosts.join(', ')}, for this ${done.scope}:`,
      ...changeRows(done),
      isPartial(done) && 'Fix or move the files that were left untouched, and run this again.',
      done.scope === 'project' &&
        'These files name this computer’s paths, so keep them out of version control.',
      /[/\\]_npx[/\\]/.test(ownCommand()[1]) &&
        'This copy is in npx’s cache, which npm may empty. Install Tapline with npm install -g, and run this again.',
      done.dryRun
        ? 'Next: the same without --dry-run'
        : 'Next: restart the agent, and tell it "debug: " and what goes wrong.',
    ),
  exitCode,
})

export const uninstall = callerOperation({
  name: 'uninstall',
  input: installInput,
  run({ host: hosts = [...HOSTS], project, dryRun = false }, { cwd }): Installation {
    const installer = createInstaller(project ? projectRoot(cwd) : homedir(), dryRun)
    if (project) adoptCopied(installer, projectRoot(cwd), hosts)
    installer.remove(hosts)
    return { scope: project ? 'project' : 'user', hosts, dryRun, changes: installer.finish() }
  },
  render: (done) =>
    paragraph(...changeRows(done)) ||
    `There is nothing to remove for this ${done.scope}.${done.scope === 'user' ? ' For a project’s, add --project.' : ''}`,
  exitCode,
})
