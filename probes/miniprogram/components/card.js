const { attachCard } = require('./probe.js')

function attach() {
  this.card = attachCard((view) => this.setData({ view }))
}

function detach() {
  if (this.card) this.card.detach()
}

Component({
  data: { view: null },
  // WeChat and Douyin
  ready: attach,
  detached: detach,
  // Alipay
  didMount: attach,
  didUnmount: detach,
  methods: {
    tap(event) {
      this.card.tap(event.currentTarget.id)
    },
    type(event) {
      this.card.type(event.currentTarget.id, event.detail.value)
    },
  },
})
