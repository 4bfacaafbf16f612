// Runs in every frame before the page's own scripts.
(() => {
  // Even when it may not connect, WebRTC opens sockets to list the machine's routes and for multicast DNS.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  // Closed shadow roots hold text like any other.
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  // A page that has set a timer may be about to load its text.
  const due = new Map();
  for (const [set, clear] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
    const start = window[set], stop = window[clear];
    window[set] = (callback, delay, ...rest) => {
      const next = () => performance.now() + (Number(delay) || 0);
      const run = function (...given) {
        if (set === "setInterval") due.set(id, next());
        else due.delete(id);
        return typeof callback === "function" ? callback.apply(this, given) : (0, eval)(callback);
      };
      const id = start.call(window, run, delay, ...rest);
      due.set(id, next());
      return id;
    };
    window[clear] = (id) => {
      due.delete(id);
      stop.call(window, id);
    };
  }
  Object.defineProperty(window, "urlctxNextTimer", {
    get() {
      let first = Infinity;
      for (const time of due.values()) first = Math.min(first, time);
      return (first - performance.now()) / 1000;
    },
  });
})();
