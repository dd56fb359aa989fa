/** Whether only this computer can open the link, as under `--no-tunnel`. */
export function isLocalLink(pairUrl: string | undefined): boolean {
  return !!pairUrl?.startsWith('http://127.0.0.1:')
}

/** What to tell the agent while no phone has the app open. */
export function scanRequest(pairUrl: string | undefined): string | undefined {
  if (isLocalLink(pairUrl))
    return `Ask the person to open ${pairUrl} in a browser on this computer. A phone cannot reach it.`
  return pairUrl && `Ask the person to open ${pairUrl} (tapline qr shows it as a code).`
}

export function devServerDownText(origin: string): string {
  return `The dev server at ${origin} is not answering, so no phone can load the app. Start it: a paired phone then loads the app by itself.`
}
