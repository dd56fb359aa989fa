/** Parses a report address as a person may paste it: with spaces around it, a trailing slash, or one of its routes. */
export function parseReportUrl(text: unknown): string | undefined {
  return /^(https?:\/\/[^/\s]+\/__tapline\/[\w-]{20,})(\/(log|health|probe\.js)?)?$/.exec(
    String(text).trim(),
  )?.[1]
}

export function reportKeyOf(reportUrl: string): string {
  return reportUrl.slice(reportUrl.lastIndexOf('/') + 1)
}
