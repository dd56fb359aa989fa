import { expect, test } from 'vitest'
import { createCapture } from '../../core/capture.ts'
import { createMasker } from '../../core/mask.ts'
import { trackTypedSecrets } from '../../core/typed-secrets.ts'
import { DEFAULT_SETTINGS as settings } from '../../core/wire.ts'
import { createMasking } from './masking.ts'
import { nothingGathered } from './trace.ts'

test('a function named by a digit keeps its result while a password is typed', () => {
  const masker = createMasker('salt', settings)
  const mask = createMasking({ masker, capture: createCapture({ settings, masker, describe() {} }) })
  trackTypedSecrets({ masker, clock: Date }).type('field', 'password', 'hunter2hunter2', () => true)
  const { calls } = mask({ ...nothingGathered(), calls: [{ id: 1, t: 0, name: '0', returned: true }] })
  expect(calls[0].returned).toBe(true)
})
