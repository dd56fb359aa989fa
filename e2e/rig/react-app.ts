import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { createServer } from 'vite'

const installed = (name) => fileURLToPath(new URL(`../../node_modules/${name}`, import.meta.url))

/** Serves the project's folder with Vite and this repository's React. `serveApi` answers the requests under `/api`. */
export async function serveReactApp(tapline, serveApi, plugins = []) {
  const vite = await createServer({
    root: tapline.root,
    cacheDir: join(tapline.home, 'node_modules/.vite'),
    logLevel: 'silent',
    resolve: { alias: { react: installed('react'), 'react-dom': installed('react-dom') } },
    optimizeDeps: { include: ['react', 'react/jsx-dev-runtime', 'react-dom/client'] },
    server: { host: '127.0.0.1', port: 0, fs: { strict: false } },
    plugins: [
      { name: 'api', configureServer: (server) => void server.middlewares.use('/api', serveApi) },
      ...plugins,
    ],
  })
  return vite.listen()
}
