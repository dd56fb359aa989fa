/** Drives a page's CSS animations from the film's clock, so that a still frame shows how far they had progressed. */
export interface Animations {
  /** Takes control of any new animations, and treats them as having begun at `at`. */
  adopt(roots: DocumentOrShadowRoot[], at: number): void
  /** In a still frame, an element that is fading in is drawn fully visible, so that it can be read. */
  moveTo(at: number, isStill?: boolean): void
}

const LONGEST_FADE_MS = 1000

function endOf({ effect }: Animation): unknown {
  return effect?.getComputedTiming().endTime
}

function isFadeIn(animation: Animation): boolean {
  const frames = (animation.effect as KeyframeEffect).getKeyframes()
  const [first, last] = [frames[0], frames.at(-1)].map((frame) => Number(frame?.opacity ?? 1))
  return Number(endOf(animation)) <= LONGEST_FADE_MS && Number(first) < Number(last)
}

export function createAnimations(): Animations {
  const seen = new WeakSet<Animation>()
  const running = new Map<Animation, number>()
  return {
    adopt(roots, at) {
      for (const animation of roots.flatMap((root) => root.getAnimations())) {
        if (seen.has(animation) || animation.playState !== 'running') continue
        seen.add(animation)
        // A scroll-driven animation does not depend on the clock.
        if (typeof endOf(animation) !== 'number') continue
        running.set(animation, at)
        animation.pause()
      }
    },
    moveTo(at, isStill) {
      for (const [animation, begun] of running) {
        const isCancelled = animation.playState === 'idle'
        const end = Number(endOf(animation))
        const isOver = at - begun >= end
        if (isCancelled || isOver) running.delete(animation)
        if (isCancelled) continue
        if (isOver) animation.finish()
        else animation.currentTime = isStill && isFadeIn(animation) ? end - 1 : at - begun
      }
    },
  }
}
