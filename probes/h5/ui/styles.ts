import type { Words } from '../../core/card-text.ts'
import { BORDER, type Theme, WELL } from './nodes.ts'

export type PanelStyles = ReturnType<typeof panelStyles>

/** The words, colours and styles that each part of the card is drawn with. */
export interface Look {
  words: Words
  theme: Theme
  styles: PanelStyles
}

export function panelStyles(theme: Theme) {
  const boxed = `min-height:44px;padding:10px;border-radius:10px;border:${BORDER};color:inherit;`
  const solid = `${boxed}background:${WELL};flex:1;font-weight:600;`
  return {
    heading: 'font-size:17px;font-weight:600;margin:0 0 8px;',
    hint: `margin:0 0 8px;font-size:13px;color:${theme.soft};`,
    ruleAbove: `padding:8px 0 0;border-top:${BORDER};`,
    problem: `margin:4px 0 0;font-size:13px;color:${theme.bad};`,
    // Under 16px, iOS zooms the page when a field is tapped.
    field: `${boxed}background:none;font:inherit;font-size:16px;display:block;width:100%;height:44px;margin:0;resize:none;`,
    solid,
    primary: `${solid}border:0;background:${theme.accent};color:${theme.paper};`,
    plain: `min-height:44px;padding:0;border:0;background:none;color:${theme.accent};`,
  }
}
