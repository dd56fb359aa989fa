export type Guardrail =
  'stopOnLoop' | 'maxLlmCalls' | 'maxToolCalls' | 'maxEvents' | 'maxTokens' | 'maxDurationS'

/** A run went past one of its limits. */
export class GuardrailError extends Error {
  override readonly name = 'GuardrailError'

  constructor(
    readonly guardrail: Guardrail,
    readonly threshold: number,
    readonly actual: number,
    detail = '',
  ) {
    super(
      `The run was stopped by ${guardrail}: ${actual} against a limit of ${threshold}${detail && ` (${detail})`}.`,
    )
  }
}
