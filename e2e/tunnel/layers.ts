/**
 * Writes `main.js` and layers of modules below it.
 * Each module imports two from the next layer, and records when it runs.
 */
export function writeLayers(tapline, { depth, width }) {
  const name = (layer, place) => `m${layer}-${place % width}.js`
  const importing = (names) => names.map((one) => `import './${one}'\n`).join('')
  const places = Array.from({ length: width }, (_, place) => place)
  for (let layer = 0; layer < depth; layer++) {
    for (const place of places) {
      const below = layer + 1 < depth ? [name(layer + 1, place), name(layer + 1, place + 1)] : []
      const body = `export function run() {\n  const order = (window.order ??= [])\n  order.push('${name(layer, place)}')\n}\nrun()\n`
      tapline.write(name(layer, place), importing(below) + body)
    }
  }
  tapline.write(
    'main.js',
    `${importing(places.map((place) => name(0, place)))}window.loadedAt = performance.now()\n`,
  )
}
