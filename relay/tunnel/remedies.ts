const DOWNLOADS = 'https://github.com/cloudflare/cloudflared/releases/latest'
const LINUX_CPUS: Record<string, string> = { x64: 'amd64', arm64: 'arm64', arm: 'arm', ia32: '386' }

export const OR_FETCH = 'Or have Tapline fetch it: `tapline start --install-cloudflared`.'
export const OR_LAN = 'Or, with the phone on the same Wi-Fi, use --lan, which needs no tunnel.'

export function installHint(platform: string = process.platform, arch: string = process.arch): string {
  if (platform === 'darwin') return 'Install cloudflared with `brew install cloudflared`.'
  if (platform === 'win32') {
    return 'Install cloudflared with `winget install --id Cloudflare.cloudflared`, then open a new terminal.'
  }
  const cpu = platform === 'linux' ? LINUX_CPUS[arch] : undefined
  if (!cpu) return `Install cloudflared from ${DOWNLOADS}.`
  const file = `cloudflared-linux-${cpu}`
  return `Install cloudflared with \`curl -fLO ${DOWNLOADS}/download/${file} && sudo install ${file} /usr/local/bin/cloudflared\`.`
}

export function updateHint(platform: string = process.platform): string {
  if (platform === 'darwin') return 'Update it with `brew upgrade cloudflared`.'
  if (platform === 'win32') return 'Update it with `winget upgrade --id Cloudflare.cloudflared`.'
  return 'Update it with your package manager, or with `cloudflared update`.'
}
