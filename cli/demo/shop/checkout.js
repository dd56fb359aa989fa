const button = document.querySelector('#pay')
let orderId = newOrderId()

// A finger fires both of these. A mouse fires only the second.
button.addEventListener('touchend', submit)
button.addEventListener('click', submit)

async function submit(event) {
  console.log('[tapline] checkout.submit', { via: event.type })
  const response = await fetch('/api/orders', { method: 'POST', body: JSON.stringify({ orderId }) })
  orderId = newOrderId()
  if (!response.ok) {
    say('failed', 'Something went wrong. You may have been charged twice.')
    throw new Error('duplicate order')
  }
  say('paid', 'Paid. Thank you!')
}

function say(className, textContent) {
  document
    .querySelector('#messages')
    .append(Object.assign(document.createElement('li'), { className, textContent }))
}

function newOrderId() {
  return Math.random().toString(36).slice(2, 10)
}
