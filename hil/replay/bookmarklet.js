// Keeps all that a game page and its board say to each other, for `hil replay`.
// People keep a bookmark for years, so this only listens: all judging is left to the reader.
({ header, peeks, words }) => {
  const PANEL_ID = "uiap-hil-capture";
  if (document.getElementById(PANEL_ID)) return;
  if (typeof HIDDevice === "undefined") return alert(words.unsupported);

  const began = performance.now();
  const now = () => Math.round((performance.now() - began) * 1000);
  const events = [];
  const peeked = new Map();
  const heard = new WeakSet();
  const devices = new WeakSet();
  let failed = null;
  let count = 0;

  const panel = document.createElement("button");
  panel.id = PANEL_ID;
  panel.style.cssText =
    "position:fixed;right:16px;bottom:16px;z-index:2147483647;padding:10px 18px;border:0;" +
    "border-radius:24px;background:#c42b32;color:#fff;font:bold 15px sans-serif;cursor:pointer";
  const showCount = () => (panel.textContent = `● ${words.save} (${count})`);

  function keep(event, data) {
    const bytes = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const entry = { event, t: now(), report: hex.replace(/(00)+$/, "").padEnd(6, "0") };
    events.push(entry);
    count++;
    showCount();
    return entry;
  }

  function hear(event) {
    if (event?.type !== "inputreport" || heard.has(event)) return;
    heard.add(event);
    keep("received", event.data);
  }

  function peek() {
    for (const [game, read] of Object.entries(peeks)) {
      try {
        const value = JSON.stringify(read());
        if (value !== peeked.get(game)) events.push({ event: "peek", t: now(), game, value: JSON.parse(value) });
        peeked.set(game, value);
      } catch {
        // This is another game's page.
      }
    }
  }

  const send = HIDDevice.prototype.sendFeatureReport;
  HIDDevice.prototype.sendFeatureReport = async function (reportId, data) {
    if (!devices.has(this)) this.addEventListener("inputreport", hear);
    devices.add(this);
    // The page's listener runs before ours, and may be replying to a report that we have not seen.
    hear(window.event);
    peek();
    // The order is that in which the page decided, so a retry takes the place of the first try.
    const isRetry = failed?.data === data;
    const entry = isRetry ? failed.entry : keep("sent", data);
    failed = null;
    try {
      const result = await send.call(this, reportId, data);
      Object.assign(entry, { event: "sent", t: now() });
      return result;
    } catch (error) {
      entry.event = "lost";
      failed = { data, entry };
      throw error;
    }
  };
  navigator.hid.addEventListener("disconnect", ({ device }) => {
    if (devices.has(device)) events.push({ event: "lost", t: now() });
  });

  panel.addEventListener("click", () => {
    const lines = [...events, { event: "end", t: now() }].map((event) => ({ ...event }));
    // An answer can overtake the news that our transfer has ended.
    for (let n = lines.length - 2; n >= 0; n--) lines[n].t = Math.min(lines[n].t, lines[n + 1].t);
    const text = [header, ...lines].map((line) => `${JSON.stringify(line)}\n`);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(text, { type: "application/x-ndjson" }));
    link.download = `capture-${new Date().toLocaleString("sv").replace(/\D+/g, "-")}.jsonl`;
    link.click();
  });
  showCount();
  document.body.append(panel);
}
