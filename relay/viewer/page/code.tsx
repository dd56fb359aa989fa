import type { JSX } from 'preact'
import type { Located } from '../../model/base/envelope.ts'
import { plain } from '../../plain.ts'

interface Props {
  code: NonNullable<Located['code']>
  file: string
  /** The line to mark. */
  hit: number | undefined
}

export function Code({ code: { firstLine, lines }, file, hit }: Props): JSX.Element {
  return (
    <div class="section wide">
      <h3 class="mono">{plain(file)}</h3>
      <pre class="code">
        {lines.map((text, index) => (
          <span key={index} class={firstLine + index === hit ? 'hit' : ''} data-line={firstLine + index}>
            {plain(text.replaceAll('\t', '  '))}
          </span>
        ))}
      </pre>
    </div>
  )
}
