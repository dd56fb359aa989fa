/** Runs a page's CSS animations by the film's clock, so that a still shows them as far as they had got. */
export interface Animations {
  /** Those that are new count as begun at this time. */
  adopt(roots: DocumentOrShadowRoot[], at: number): void
  moveTo(at: number): void
}

export function createAnimations(): Animations {
  const seen = new WeakSet<Animation>()
  const running = new Map<Animation, number>()
  return {
    adopt(roots, at) {
      for (const animation of roots.flatMap((root) => root.getAnimations())) {
        if (seen.has(animation) || animation.playState !== 'running') continue
        seen.add(animation)
        // One that follows the scrolling has no use for a clock.
        if (typeof animation.effect?.getComputedTiming().endTime !== 'number') continue
        running.set(animation, at)
        animation.pause()
      }
    },
    moveTo(at) {
      for (const [animation, begun] of running) {
        const isCancelled = animation.playState === 'idle'
        const isOver = at - begun >= Number(animation.effect?.getComputedTiming().endTime)
        if (isCancelled || isOver) running.delete(animation)
        if (isCancelled) continue
        if (isOver) animation.finish()
        else animation.currentTime = at - begun
      }
    },
  }
}
