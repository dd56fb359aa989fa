const element = (id) => document.getElementById(id)
const onTap = (id, handler) => element(id).addEventListener('click', handler)

function show(text) {
  element('shown').textContent = text
}

// An earlier version stored the tip as it was typed, perhaps with a comma.
onTap('tip', () => show(`Tip: ${Number(localStorage.getItem('tip')) || 0}`))

// That is midnight in UTC, so the day before in America.
onTap('pickup', () => show(`Pickup on day ${new Date('2030-05-10').getDate()}`))

onTap('photo', () => {
  const photo = new Image()
  photo.src = '/photos/rye.jpg'
  element('shown').replaceChildren(photo)
})

onTap('points', () => {
  const counter = new Worker('/points.js')
  counter.onmessage = ({ data }) => show(`${data} points`)
  counter.postMessage({})
})

onTap('sort', () => {
  const end = Date.now() + 1500
  while (Date.now() < end) show('Sorting')
  show('Sorted')
})

onTap('coupon', () => show('Coupon used'))

// It was meant to stop pull-to-refresh.
element('breads').addEventListener('touchmove', (event) => event.preventDefault(), { passive: false })
