import { type NetworkInterfaceInfo, networkInterfaces } from 'node:os'
import type { TunnelStatus } from './status.ts'
import { isBehindWindows } from './wsl.ts'

type Interfaces = NodeJS.Dict<NetworkInterfaceInfo[]>

const VIRTUAL_NAME =
  /^(docker|br-|bridge|veth|virbr|vmnet|vmenet|vnic|vboxnet|lx[cd]|incus|podman|cni|flannel|cali|u?tun|tap|wg|zt|ppp|ipsec|feth)|tailscale|zerotier|wireguard|vpn|virtual|vmware|hyper-v|warp|clash/i
const PHYSICAL_NAME = /^(en|eth|wl|wi-?fi|以太网)/i
/** Windows names VirtualBox's adapter "Ethernet 2", so only its hardware address gives it away. */
const VIRTUAL_MAC = /^(0a:00:27|00:50:56:c0|00:00:00:00:00:00)/i
const PRIVATE_ADDRESS = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)/
/** Link-local addresses, which mean that there is no network, and the range that proxy tools use for fake addresses. */
const UNREACHABLE_ADDRESS = /^(169\.254\.|198\.1[89]\.)/

/** The address that a phone on the same network is most likely to reach. Sends nothing. */
export function lanStatus(port: number, interfaces: Interfaces = readInterfaces()): TunnelStatus {
  const [best] = Object.entries(interfaces)
    .flatMap(([name, addresses = []]) => addresses.map((info) => ({ ...info, rank: rank(name, info) })))
    .filter(
      ({ family, internal, address }) => family === 'IPv4' && !internal && !UNREACHABLE_ADDRESS.test(address),
    )
    .sort((a, b) => b.rank - a.rank)
  if (best) return { state: 'off', origin: `http://${best.address}:${port}`, ...wslWarning(best.address) }
  return {
    state: 'failed',
    code: 'no_lan_address',
    reason: 'This computer has no IPv4 address on a local network.',
    hint: "Join the phone's Wi-Fi or hotspot and run `tapline restart`, or use --no-tunnel for a browser on this computer.",
  }
}

function wslWarning(address: string): Pick<TunnelStatus, 'reason' | 'hint'> | undefined {
  if (!isBehindWindows()) return undefined
  return {
    reason: `${address} is on WSL 2’s own network, which Windows can reach and a phone cannot.`,
    hint: 'Use `tapline restart --tunnel`. Or set networkingMode=mirrored under [wsl2] in %UserProfile%\\.wslconfig, run `wsl --shutdown`, and let the port through the Hyper-V firewall.',
  }
}

function rank(name: string, { address, mac }: NetworkInterfaceInfo): number {
  const real = !VIRTUAL_NAME.test(name) && !VIRTUAL_MAC.test(mac)
  return (real ? 4 : 0) + (PRIVATE_ADDRESS.test(address) ? 2 : 0) + (PHYSICAL_NAME.test(name) ? 1 : 0)
}

function readInterfaces(): Interfaces {
  try {
    return networkInterfaces()
  } catch {
    return {} // Some sandboxes forbid the call.
  }
}
