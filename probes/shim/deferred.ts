/** The parts of the shim that are never needed at once, and so come in the deferred script. */
export { connectStream } from './event-socket.ts'
export { explainFrame } from './frames.ts'
export { preload, reloadWithList } from './preload.ts'
