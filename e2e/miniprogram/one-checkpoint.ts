import { expect } from './rig.ts'

export const PAYMENTS = {
  wechat: { api: 'requestPayment', failure: 'failed: cancel' },
  alipay: { api: 'tradePay', failure: 'gave resultCode 6001: cancelled' },
  douyin: { api: 'pay', failure: 'gave code 4: cancelled' },
}

/** The stored fee has a decimal comma, and the person cancels the payment. */
export function prepare(handset) {
  handset.storage.set('fee', '12,50')
  handset.refuses.add('pay')
}

/** Checks that the output of `await` alone explains the bug. `place` is the source line that makes the payment. */
export async function expectWholeStory(tapline, platform, place) {
  const { api, failure } = PAYMENTS[platform]
  await expect.poll(async () => (await tapline.json('await', 'a1')).deep.state).toBe('sent')
  const { stdout } = await tapline.run('await', 'a1')
  const row = (kind, text) =>
    stdout.split('\n').find((one) => one.includes(` ${kind} `) && one.includes(text))
  expect(stdout).toContain('Evidence complete')
  expect(row('storage', 'fee'), stdout).toContain('12,50')
  expect(row('screen', 'NaN'), stdout).toContain('49.00')
  for (const part of ['package:"prepay_id=7"', 'paySign:"[masked 8', failure, place])
    expect(row('api', `${api}(`), stdout).toContain(part)
}
