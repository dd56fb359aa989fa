/** The entry of `driven.js`, which keeps no deep record. */
import { startPointLogger } from '../../web/calls/points.ts'
import { startDriven } from './start.ts'

startDriven((probe) => void probe.onFlush(startPointLogger(probe, window)))
