// Reads the page from an isolated world, where its scripts cannot change what this code does.
({
  // The children that are displayed: a shadow root's in place of its host's, and a slot's assigned nodes.
  childrenOf(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  },

  // A form's fields hide its methods of the same name.
  call(element, method, ...given) {
    return Element.prototype[method].apply(element, given);
  },

  isHidden(element) {
    return getComputedStyle(element).display === "none";
  },

  isSpinner(element) {
    const busy = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), progress:not([value])';
    const marked =
      this.call(element, "matches", busy) ||
      /(^|[\s_-])(spinner|skeleton|loader|loading)($|[\s_-])/i.test(element.getAttribute("class") ?? "");
    return marked && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  },

  // A digest of the visible text. Digits are left out, so that a clock does not count as a change.
  glance() {
    const waiting =
      "loading|please wait|lädt|wird geladen|chargement|cargando|загрузка|読み込み中|加载中|正在加载|로딩 ?중";
    const saysLoading = new RegExp(`^(${waiting})(,? \\p{L}+){0,3}\\P{L}*$`, "iu");
    const stack = document.body ? [document.body] : [];
    let digest = 0, spinner = false;
    while (stack.length) {
      const node = stack.pop();
      if (node instanceof Text) {
        const text = node.data.replace(/\d/g, "").trim();
        for (let i = 0; i < text.length; i++) digest = (Math.imul(digest, 31) + text.charCodeAt(i)) | 0;
        spinner ||= text.length < 80 && saysLoading.test(text);
      } else if (node instanceof Element && node.localName !== "noscript" && !this.isHidden(node)) {
        spinner ||= this.isSpinner(node);
        for (const child of this.childrenOf(node)) stack.push(child);
      }
    }
    return { digest, spinner, parsed: document.readyState !== "loading" };
  },

  // Writes the page as displayed into `this.html`, to be collected in slices.
  write() {
    const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
    const isVoid = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
    const parts = ["<!doctype html>"], stack = [document.documentElement];
    while (stack.length) {
      const node = stack.pop();
      if (typeof node === "string") parts.push(node);
      else if (node instanceof Text) parts.push(escape(node.data));
      else if (node instanceof Element && !["noscript", "style", "template"].includes(node.localName)) {
        const tag = node.localName;
        parts.push(`<${tag}`);
        for (const name of node.getAttributeNames())
          parts.push(` ${name}="${escape(node.getAttribute(name) ?? "")}"`);
        // The extractor reads no style sheets. It knows which hidden parts are tabs, and keeps those.
        if (!this.call(node, "closest", "head, script, math") && this.isHidden(node)) parts.push(" hidden");
        parts.push(">");
        if (isVoid.test(tag)) continue;
        stack.push(`</${tag}>`);
        if (tag !== "script") for (const child of [...this.childrenOf(node)].reverse()) stack.push(child);
        // Structured data and formulas are content. Code is not.
        else if (/ld\+json|math/i.test(node.type)) stack.push(node.textContent.replaceAll("</", "<\\/"));
      }
    }
    this.html = new TextEncoder().encode(parts.join(""));
    this.decoder = new TextDecoder();
    return { url: location.href.slice(0, 20000), bytes: this.html.length };
  },

  slice(start, end) {
    return this.decoder.decode(this.html.subarray(start, end), { stream: true });
  },
})
