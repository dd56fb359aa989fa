import { shellWords } from '../model/triggers.ts'
import type { CaseAttempt, Casefile } from '../model/verdict/casefile.ts'
import { plain } from '../plain.ts'
import { evidenceText } from './report.ts'

/** Escapes text for Markdown, so that it cannot become emphasis, a link, a tag, a table cell or a mention. */
function inline(text: string): string {
  return plain(text.replace(/\s+/g, ' '))
    .replace(/[\\`*[\]<>|~&#$]|(?<!\w)_|_(?!\w)|^[-+]|(?<=^\d+)[.)]|:(?=\/\/)/g, '\\$&')
    .replaceAll('@', '@\u200b')
}

function fenced(text: string, language: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length))
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n')
}

function bullets(items: string[]): string {
  return items.map((item) => `- ${inline(item)}`).join('\n')
}

function section(title: string, body: string | undefined): string | undefined {
  return body ? `## ${title}\n\n${body}` : undefined
}

function triggerText({ trigger, steps, title, device, via }: CaseAttempt): string {
  if (trigger.type === 'command')
    return fenced(
      plain(
        `${trigger.cwd === '.' ? '' : `cd ${shellWords([trigger.cwd])} && `}${shellWords(trigger.command)}`,
      ),
      'sh',
    )
  if ('script' in trigger) return `Playwright ran ${inline(title)} on ${inline(trigger.device)}.`
  const who =
    via === 'device'
      ? `On ${inline(device ?? 'a phone')}`
      : `Answered ${via === 'chat' ? 'through chat' : 'in the viewer'}`
  return blocks(
    `${who}${steps.length > 0 ? ':' : '.'}`,
    steps.map((step, i) => `${i + 1}. ${inline(step)}`).join('\n'),
  )
}

function attemptSection(title: string, attempt: CaseAttempt | undefined): string | undefined {
  if (!attempt) return undefined
  const { result, note, outcome, evidence, expected, keyEvidence } = attempt
  return section(
    `${title}: ${result?.replace('_', ' ')} (${attempt.attempt})`,
    blocks(
      triggerText(attempt),
      note && `> ${inline(note)}`,
      inline(`${outcome ?? ''} ${evidenceText(evidence, expected.length)}`.trim()),
      keyEvidence.length > 0 && fenced(keyEvidence.join('\n'), 'text'),
    ),
  )
}

/** The image files that show the screen at each answer. They are in the same folder as the Markdown. */
export type CasePictures = Partial<Record<'before' | 'after', string>>

function picturesText({ before, after }: CasePictures): string | undefined {
  const sides = Object.entries({ Before: before, After: after }).flatMap(([label, file]) => {
    const name = file?.split(/[\\/]/).at(-1)
    const address = name && encodeURIComponent(name).replaceAll('(', '%28').replaceAll(')', '%29')
    return address ? { label, image: `![The screen ${label.toLowerCase()} the change](${address})` } : []
  })
  if (sides.length === 0) return undefined
  const rows = [sides.map(({ label }) => label), sides.map(() => '---'), sides.map(({ image }) => image)]
  return blocks(
    rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    'Drawn from the recording at the moment of the answer. A ring marks the last tap. Pictures may show personal data.',
  )
}

/** Markdown for a pull request. */
export function renderCasefile(found: Casefile, pictures: CasePictures = {}): string {
  const { hypotheses, change, wider, risks } = found
  const table = hypotheses.map(
    ({ id, text, state, because }) =>
      `| ${id} | ${inline(text)} | ${state}${because ? `: ${inline(because)}` : ''} |`,
  )
  const patches = change.map(({ file, patch, hasEarlierEdits }) =>
    patch
      ? blocks(
          hasEarlierEdits &&
            `${inline(file)} had uncommitted edits before the bug was reproduced, which are shown too.`,
          fenced(patch, 'diff'),
        )
      : `${inline(file)} changed.`,
  )
  const checks = wider.map(({ title, result, attempt, outcome }) =>
    `${title}: ${result} (${attempt}). ${outcome ?? ''}`.trim(),
  )
  return `${blocks(
    `# ${inline(found.title)}`,
    `**Verdict: ${found.verdict}**`,
    bullets([...found.reasons, ...found.next.map((step) => `To improve the verdict: ${step}`)]),
    section('The screen', picturesText(pictures)),
    section('Root cause', inline(found.rootCause ?? 'None was recorded.')),
    section(
      'Hypotheses',
      table.length > 0 ? ['| | Hypothesis | State |', '|---|---|---|', ...table].join('\n') : '',
    ),
    attemptSection('Before', found.before),
    section('The change', blocks(...patches)),
    attemptSection('After', found.after),
    section('Wider checks', bullets(checks) || 'None has run since the change.'),
    section('Approvals', bullets(found.approvals)),
    section('Notes', bullets(found.remarks)),
    section('Remaining risk', bullets(risks) || 'None was recorded.'),
  )}\n`
}
