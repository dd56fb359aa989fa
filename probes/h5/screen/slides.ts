/** A strip of slides that moves inside a clipping frame, as in a carousel. */
export interface Track {
  /** The slides' text, which identifies the strip and does not change as it moves. */
  content: string
  /** The strip's or the frame's class name says that it is a carousel. */
  isNamed: boolean
}

const CAROUSEL = /swipe|carousel|slick|slider|splide|embla|banner/i
const MAX_SLIDES = 30

/** `element` must be a transformed child of an element that clips its overflow. */
export function trackOf(element: Element): Track | undefined {
  const { children, parentElement: frame } = element
  if (!frame || children.length < 2 || children.length > MAX_SLIDES) return undefined
  // A strip that fills the screen holds whole pages and is no carousel. A page that slides in must be reported.
  if (frame.clientHeight > innerHeight / 2) return undefined
  const isLonger =
    element.scrollWidth > frame.clientWidth * 1.5 || element.scrollHeight > frame.clientHeight * 1.5
  if (!isLonger) return undefined
  // Sort the slides, because a looping carousel reorders them.
  const slides = Array.from(children, (slide) => (slide.textContent || '').replace(/\d+/g, '0'))
  return {
    content: slides.sort().join('\n'),
    isNamed: CAROUSEL.test(`${element.getAttribute('class')} ${frame.getAttribute('class')}`),
  }
}
