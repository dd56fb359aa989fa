// A rejection in a worker never reaches its page.
self.onmessage = async ({ data }) => {
  self.postMessage(data.orders.length * 10)
}
