import type { ComponentChildren, JSX } from 'preact'
import { useState } from 'preact/hooks'
import { plain } from '../../plain.ts'
import type { Failure } from './api.ts'
import { sentence, toneOf } from './words.ts'

export function Pill({ word, label = sentence(word) }: { word: string; label?: string }): JSX.Element {
  return <span class={`pill ${toneOf(word)} ${word === 'live' ? 'live' : ''}`}>{label}</span>
}

/** One of Tapline's sentences, with the text between backticks shown as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>
      {plain(text)
        .split('`')
        .map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
    </>
  )
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty" role="status">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Problem({ failure }: { failure: Failure | undefined }): JSX.Element | null {
  if (!failure) return null
  return (
    <p class="notice bad" role="alert">
      <strong>{plain(failure.message)}</strong> <Prose text={failure.hint} />
    </p>
  )
}

export function CopyButton({ label, text }: { label: string; text(): string }): JSX.Element {
  const [outcome, setOutcome] = useState<string>()
  async function copy(): Promise<void> {
    setOutcome(
      await navigator.clipboard.writeText(text()).then(
        () => 'Copied',
        () => 'Not allowed',
      ),
    )
    setTimeout(() => setOutcome(undefined), 1500)
  }
  return (
    <button type="button" onClick={copy} aria-live="polite">
      {outcome ?? label}
    </button>
  )
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="section">
      <h3>{title}</h3>
      {children}
    </div>
  )
}
