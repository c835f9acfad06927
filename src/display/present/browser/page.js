// Shows the program's windows, and sends back what the user does in them. `message.rs` is the server's side of the protocol.

const LONGEST_SIDE = 4096;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notice = /** @type {HTMLElement} */ (document.querySelector("p"));

/** @type {Map<string, View>} */
const views = new Map();

/** One of the program's windows, shown as a captioned canvas. */
class View {
  figure = main.appendChild(document.createElement("figure"));
  caption = this.figure.appendChild(document.createElement("figcaption"));
  canvas = this.figure.appendChild(document.createElement("canvas"));
  observer = new ResizeObserver(() => this.sendSize());
  /** Where the pointer is, in CSS pixels, while it is over the canvas. @type {[number, number] | null} */
  pointer = null;
  buttons = 0;
  modifiers = "";
  /** The tail of a promise chain that draws the frames in order. */
  drawn = Promise.resolve();

  /** @param {(text: string) => void} send */
  constructor(send) {
    const canvas = this.canvas;
    this.send = send;
    canvas.tabIndex = 0;
    canvas.onpointerenter = () => {
      // Another page that shows this window may have resized it, so send this page's size again.
      this.sendSize();
      canvas.focus();
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.sendPointer(event);
    };
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = (event) => this.sendPointer(event);
    canvas.onpointerleave = () => {
      this.pointer = null;
      send("leave");
    };
    canvas.onblur = () => send("blur");
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => this.sendWheel(event);
    canvas.onkeydown = (event) => this.sendKey(event);
    canvas.onkeyup = (event) => this.sendModifiers(event);
    canvas.onfullscreenchange = () => send(`full ${document.fullscreenElement === canvas}`);
    this.observer.observe(canvas);
  }

  sendSize() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const density = Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(width, height));
    const [across, down] = [width, height].map((side) => clamp(Math.round(side * density), 1, LONGEST_SIDE));
    this.send(`size ${across} ${down} ${clamp(density, 0.25, 8)}`);
  }

  /** Sends the pointer's position in the shown frame's pixels. That frame may have been sized for another page. */
  sendPlace() {
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!this.pointer || !width || !height) return;
    const [x, y] = this.pointer;
    this.send(`move ${(x * this.canvas.width) / width} ${(y * this.canvas.height) / height}`);
  }

  /** @param {PointerEvent} event */
  sendPointer(event) {
    if (!event.isPrimary) return;
    this.sendModifiers(event);
    this.pointer = [event.offsetX, event.offsetY];
    this.sendPlace();
    for (const button of [0, 1, 2]) {
      const [was, is] = [this.buttons, event.buttons].map((buttons) => (buttons >> button) & 1);
      if (was !== is) this.send(`${is ? "press" : "release"} ${button}`);
    }
    this.buttons = event.buttons;
  }

  /** @param {WheelEvent} event */
  sendWheel(event) {
    event.preventDefault();
    const notch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3;
    this.send(`wheel ${clamp(-event.deltaY / notch, -100, 100)}`);
  }

  /** @param {KeyboardEvent} event */
  sendKey(event) {
    this.sendModifiers(event);
    // The browser keeps its own shortcuts. But Option and AltGr type symbols, and Windows reports AltGr as Control with Alt.
    const typesASign = event.altKey && /^[\p{P}\p{S}]$/u.test(event.key);
    const isModified = event.metaKey || ((event.ctrlKey || event.altKey) && !typesASign);
    if (isModified || /^(F\d+|Tab)$/.test(event.key)) return;
    event.preventDefault();
    this.send(`key ${event.repeat} ${event.code} ${event.key}`);
  }

  /** @param {KeyboardEvent | PointerEvent} event */
  sendModifiers(event) {
    const modifiers = `held ${event.shiftKey} ${event.ctrlKey} ${event.altKey}`;
    if (modifiers !== this.modifiers) this.send(modifiers);
    this.modifiers = modifiers;
  }

  /** Draws a frame. A hidden tab waits here, delaying the "shown" reply that requests the next frame. @param {Blob} picture */
  async draw(picture) {
    const bitmap = await createImageBitmap(picture, { colorSpaceConversion: "none" });
    if (this.canvas.width !== bitmap.width || this.canvas.height !== bitmap.height) {
      this.canvas.width = bitmap.width;
      this.canvas.height = bitmap.height;
      this.sendPlace();
    }
    this.canvas.getContext("2d", { alpha: false })?.drawImage(bitmap, 0, 0);
    bitmap.close();
    if (document.hidden) await new Promise(requestAnimationFrame);
  }

  /** @param {boolean} isFull */
  setFullScreen(isFull) {
    const request = isFull ? this.canvas.requestFullscreen() : document.exitFullscreen();
    request.catch(() => this.send("full false"));
  }

  close() {
    this.observer.disconnect();
    this.figure.remove();
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {Blob} file @param {string} name */
function download(file, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} id */
function close(id) {
  views.get(id)?.close();
  views.delete(id);
}

function arrange() {
  main.style.gridTemplateColumns = `repeat(${Math.ceil(Math.sqrt(views.size))}, minmax(0, 1fr))`;
  notice.textContent = views.size ? "" : "The program has no window open.";
  document.title = [...views.values()].map((view) => view.caption.textContent).join(", ") || "vkhip";
  // A new window does not steal the keyboard focus from another, but some window must have it.
  if (!main.contains(document.activeElement)) main.querySelector("canvas")?.focus();
}

/** Reconnects once the program answers. It polls by HTTP, because a WebSocket does not reveal that the token was refused. */
async function reconnect() {
  const answer = await fetch(location.href).catch(() => null);
  if (answer?.status === 403) notice.textContent = "The program has been started again. Open the new address that it printed.";
  else if (answer?.ok) connect();
  else setTimeout(reconnect, 1000);
}

function connect() {
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  /** Handles the next binary message, as the text message before it directed. @type {(picture: Blob) => void} */
  let take = () => {};

  socket.onopen = () => {
    [...views.keys()].forEach(close);
    arrange();
  };
  socket.onclose = () => {
    notice.textContent = "The program has ended, or cannot be reached. This page will keep trying.";
    // A canvas that fills the screen would hide the notice.
    if (document.fullscreenElement) document.exitFullscreen();
    setTimeout(reconnect, 1000);
  };
  socket.onmessage = ({ data }) => {
    if (data instanceof Blob) return take(data);
    const [id, verb, ...words] = data.split(" ");
    const rest = words.join(" ");
    const view = views.get(id) ?? new View((text) => socket.readyState === WebSocket.OPEN && socket.send(`${id} ${text}`));
    views.set(id, view);
    if (verb === "frame") {
      take = (picture) => (view.drawn = view.drawn.then(() => view.draw(picture)).catch(console.error).then(() => view.send("shown")));
    } else if (verb === "download") {
      take = (picture) => download(picture, rest);
    } else if (verb === "full") {
      view.setFullScreen(rest === "true");
    } else {
      if (verb === "close") close(id);
      else view.caption.textContent = rest;
      arrange();
    }
  };
}

// Moving to another screen may change `devicePixelRatio` but not the CSS size, which the ResizeObserver would miss.
onresize = () => views.forEach((view) => view.sendSize());
connect();
