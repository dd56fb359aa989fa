/** A phone's `info.settings`. A setting that the phone does not expose is left out. docs/phone.md describes each. */
export type PhoneSettings = {
  locale?: string
  /** The number 1234.5 as the phone formats it. */
  number?: string
  digits?: string
  calendar?: string
  timeZone?: string
  /** Positive to the east of UTC. */
  utcOffsetMinutes?: number
  viewport?: [width: number, height: number]
  textPercent?: number
  /** A mini program's host gives this in its own unit. */
  fontSizeSetting?: number
  dark?: boolean
  reducedMotion?: boolean
  moreContrast?: boolean
  dataSaver?: boolean
  homeScreen?: boolean
  insecure?: boolean
  /** The areas of storage that the page may not use. */
  blocked?: string[]
  lacks?: string[]
}
