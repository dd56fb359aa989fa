// What it has stored is never renewed.
self.addEventListener('install', (event) => {
  event.waitUntil(caches.open('hours').then((cache) => cache.add('/hours/hours.js')))
})

self.addEventListener('fetch', (event) => {
  event.respondWith(caches.match(event.request).then((stored) => stored ?? fetch(event.request)))
})
