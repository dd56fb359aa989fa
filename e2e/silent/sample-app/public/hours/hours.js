document.getElementById('shown').textContent = 'Open until 5'
navigator.serviceWorker.register('/hours/offline.js')
