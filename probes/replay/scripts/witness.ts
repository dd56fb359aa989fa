/** Tells a saved test what the page showed and for how long it was blocked. In a replay, the probe does this. */
import { elementsAt } from '../../h5/dom/elements.ts'
import { parentOf } from '../../h5/dom/rendered-tree.ts'
import { scanScreen } from '../../h5/screen/scan.ts'

declare const given: string

const BEAT_MS = 50
const SHORTEST_STALL_MS = 250

// This script runs before the page's clock is changed.
const now = performance.now.bind(performance)
const { setInterval } = window
const tell = Reflect.get(window, given) as (news: object) => Promise<void>
let lastBeat = now()
let wasLoading = true
let lastText = ''

/** Searches the viewport's edges, since a fixed bar's ancestors may be out of view and would be skipped. */
function leadsToEdges(): Set<Node> {
  const leads = new Set<Node>()
  for (const y of [1, innerHeight / 2, innerHeight - 1])
    for (let node: Node | null = elementsAt(innerWidth / 2, y)[0] ?? null; node; node = parentOf(node))
      leads.add(node)
  return leads
}

function visibleText(): string {
  const { screen } = scanScreen({
    leads: leadsToEdges(),
    onMet() {},
    startOf: (text, length) => text.slice(0, length),
  })
  return screen.map(({ text }) => text).join(' ')
}

function beat(): void {
  const blockedMs = now() - lastBeat
  const text = document.body ? visibleText() : ''
  if (text !== lastText) void tell({ text })
  if (blockedMs >= SHORTEST_STALL_MS) void tell({ blockedMs, wasLoading })
  lastText = text
  wasLoading = document.readyState !== 'complete'
  lastBeat = now()
}

if (window === top) setInterval(beat, BEAT_MS)
