import { hands } from '../hands/hands.ts'

Object.defineProperty(window, Symbol.for('tapline.hands'), { value: hands, configurable: true })
