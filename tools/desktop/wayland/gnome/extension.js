// Runs inside GNOME's shell. It serves one reins at a time, and undoes all that it did for it once it leaves the bus.
/* global Clutter, Gio, GLib, Meta, Shell, St, Main, Keyboards, global, TextDecoder */

const PATH = "/org/reins/Helper";
const NAME = "org.reins.Helper";
const MODEL = "pc105";
const INTERFACE = `<node><interface name="${NAME}">
  <method name="Attach"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Call"><arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Capture"><arg type="u" direction="in"/><arg type="u" direction="out"/><arg type="ay" direction="out"/></method>
</interface></node>`;

const inHome = (base, ...parts) => Gio.File.new_for_path(GLib.build_filenamev([base, ...parts]));
const box = ({ x, y, width, height }) => ({ x, y, width, height });
const backend = () => global.backend ?? Meta.get_backend();
const cursorTracker = () => backend().get_cursor_tracker?.() ?? Meta.CursorTracker.get_for_display(global.display);
const allWindows = () => global.get_window_actors().map((actor) => actor.meta_window).reverse();
const idOf = (window) => window?.get_stable_sequence() ?? 0;

// Input events come before this in the shell's main loop.
const afterInput = () => new Promise((resolve) => GLib.idle_add(GLib.PRIORITY_HIGH_IDLE, () => (resolve(), GLib.SOURCE_REMOVE)));
const sleep = (ms) => new Promise((resolve) => GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => (resolve(), GLib.SOURCE_REMOVE)));

// Resolves at a signal's next emission, and rejects with the complaint if none comes in time.
function nextSignal(source, signal, complaint) {
  return new Promise((resolve, reject) => {
    const heard = source.connect(signal, () => (source.disconnect(heard), GLib.source_remove(late), resolve()));
    const late = GLib.timeout_add(GLib.PRIORITY_DEFAULT, 3000, () => (source.disconnect(heard), reject(new Error(complaint)), GLib.SOURCE_REMOVE));
  });
}

// Mutter has had three ways to set a keymap: from GNOME 50 on, in GNOME 49, and before. A shell with none gets undefined.
function keymapSetter() {
  const mutter = backend();
  if (Meta.KeymapDescription?.new_from_rules && mutter.set_keymap_async) {
    return (layout, options) => mutter.set_keymap_async(Meta.KeymapDescription.new_from_rules(MODEL, layout, "", options, [layout], [layout]), 0, null);
  }
  if (mutter.set_keymap_layout_group_async) {
    return async (layout, options) => {
      await mutter.set_keymap_async(layout, "", options, MODEL, null);
      await mutter.set_keymap_layout_group_async(0, null);
    };
  }
  if (mutter.set_keymap) {
    return (layout, options) => {
      // The model is an argument from GNOME 46 on.
      mutter.set_keymap(...[layout, "", options, MODEL].slice(0, mutter.set_keymap.length));
      mutter.lock_layout_group(0);
    };
  }
}

// Names what this shell lacks. That alone decides whether reins works with it, whatever its version.
function missingFeatures() {
  const features = {
    "setting a keyboard layout": () => keymapSetter() && Keyboards.getKeyboardManager().reapply,
    "sending keys past the input method": () => "_currentSource" in Main.inputMethod,
    "binding the stop chord": () => global.display.grab_accelerator && Meta.external_binding_name_for_action && Main.wm.allowKeybinding,
    "drawing the ring": () => St.DrawingArea && Shell.util_set_hidden_from_pick && (global.compositor?.disable_unredirect ?? Meta.disable_unredirect_for_display),
    "taking a screenshot": () => Shell.Screenshot.prototype.screenshot,
    "noticing your input": () => cursorTracker().get_pointer && backend().get_core_idle_monitor,
  };
  return Object.keys(features).filter((name) => {
    try {
      return !features[name]();
    } catch {
      return true;
    }
  });
}

// A full-screen window would otherwise go straight to the monitor, with no ring over it.
function composite(always) {
  if (global.compositor?.disable_unredirect) global.compositor[always ? "disable_unredirect" : "enable_unredirect"]();
  else Meta[always ? "disable_unredirect_for_display" : "enable_unredirect_for_display"](global.display);
}

// The shell passes keys through IBus, and reads each by the layout and modifiers of the moment when it comes back, which
// may be others by then. An engine such as Pinyin would also make other text of them. So this has keys go straight
// to the window, as they do while there is no input source, and returns the function that ends that.
function bypassInputMethod() {
  const method = Main.inputMethod;
  let source = method._currentSource;
  Object.defineProperty(method, "_currentSource", { configurable: true, get: () => null, set(chosen) { source = chosen; } });
  return () => {
    delete method._currentSource;
    method._currentSource = source;
  };
}

// A change of layout makes the shell forget the modifiers that are down, which may be half a stop chord. So this
// waits until there are none, and reports whether the person touched anything while the change was under way.
async function betweenKeys(change) {
  const held = 1 | 4 | 8 | 64;
  const idle = backend().get_core_idle_monitor();
  const lastInput = () => GLib.get_monotonic_time() / 1000 - idle.get_idletime();
  await afterInput();
  for (let tries = 0; tries < 500 && cursorTracker().get_pointer()[1] & held; tries++) await sleep(20);
  await afterInput();
  const before = lastInput();
  await change();
  await sleep(2);
  await afterInput();
  return lastInput() - before > 3;
}

// LentLayout puts reins's keyboard layout in the place of the person's, and back.
class LentLayout {
  constructor() {
    this.isLent = false;
    this._keyboards = Keyboards.getKeyboardManager();
    this._postponed = null; // the layout that the shell has asked for meanwhile
  }

  async lend(symbols) {
    // Of the person's options, those that move keys such as Ctrl and Esc stay, so that their stop chord is where they know it.
    const options = (this._keyboards._currentKeymap?.options ?? "").split(",").filter((option) => /^(caps|ctrl|altwin):/.test(option));
    const file = inHome(GLib.get_user_config_dir(), "xkb", "symbols", "reins");
    GLib.mkdir_with_parents(file.get_parent().get_path(), 0o700);
    file.replace_contents(symbols, null, false, Gio.FileCreateFlags.PRIVATE, null);
    this.isLent = true;
    // The shell applies the person's layout again when, say, a password field gets the focus. The rest
    // of the text would then come out as other characters, so that has to wait.
    this._keyboards.apply = (id) => (this._postponed = id);
    this._keyboards.reapply = () => {};
    try {
      await keymapSetter()("reins", options.join());
    } finally {
      file.delete(null); // it shows which characters were typed
    }
  }

  async giveBack() {
    if (!this.isLent) return;
    const keyboards = this._keyboards, postponed = this._postponed;
    this.isLent = false;
    this._postponed = null;
    delete keyboards.apply;
    delete keyboards.reapply;
    const changed = nextSignal(backend(), "keymap-changed", "it did not take your keyboard layout back: choose it in the top bar");
    // The shell skips a layout that it believes to be in place.
    keyboards._currentKeymap = null;
    if (postponed) {
      keyboards._current = null;
      keyboards.apply(postponed);
    } else {
      keyboards.reapply();
    }
    await changed;
  }
}

// Session's methods are what reins may call.
class Session {
  constructor(emit) {
    Object.assign(this, { _paints: 1, _changes: 0, _ring: null, _layout: new LentLayout(), _endBypass: null, _ended: false, _chords: new Map() });
    this._listening = [
      [global.stage, "after-paint", () => this._paints++],
      [Main.layoutManager, "monitors-changed", () => (this._changes++, emit("Monitors", null))],
      [global.display, "accelerator-activated", (_, action) => this._chords.has(action) && emit("Chord", new GLib.Variant("(u)", [this._chords.get(action)]))],
    ].map(([source, signal, hear]) => [source, source.connect(signal, hear)]);
  }

  _end() {
    this._ended = true;
    for (const [source, id] of this._listening) source.disconnect(id);
    for (const action of this._chords.keys()) global.display.ungrab_accelerator(action);
    this.hideRing();
    this.restoreKeyboard();
  }

  async _capture(seen) {
    const paints = this._paints;
    if (seen === paints) return [paints, []];
    const stream = Gio.MemoryOutputStream.new_resizable();
    await new Shell.Screenshot().screenshot(false, stream);
    stream.close(null);
    return [paints, stream.steal_as_bytes()];
  }

  monitors() {
    return { list: Main.layoutManager.monitors.map(box), changes: this._changes };
  }

  state() {
    const [{ x, y }, modifiers] = cursorTracker().get_pointer();
    return { x, y, modifiers, focus: Main.modalCount > 0 ? 0 : idOf(global.display.focus_window) };
  }

  windows() {
    const ordinary = [Meta.WindowType.NORMAL, Meta.WindowType.DIALOG, Meta.WindowType.MODAL_DIALOG, Meta.WindowType.UTILITY];
    const workspace = global.workspace_manager.get_active_workspace();
    return allWindows().map((window) => ({
      id: idOf(window), title: window.get_title() ?? "", app: window.get_wm_class() ?? "", pid: Math.max(0, window.get_pid()), frame: box(window.get_frame_rect()),
      hidden: window.minimized || !window.located_on_workspace(workspace), popup: !ordinary.includes(window.get_window_type()),
    }));
  }

  windowAt(x, y) {
    let actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
    while (actor && !(actor instanceof Meta.WindowActor)) actor = actor.get_parent();
    return idOf(actor?.meta_window);
  }

  activate(id) {
    const window = allWindows().find((candidate) => idOf(candidate) === id);
    if (window) Main.activateWindow(window);
  }

  // The accelerators are the chord with each set of modifiers that reins may be holding, so all must be free.
  bind(number, accelerators) {
    for (const [action, owner] of this._chords) if (owner === number && this._chords.delete(action)) global.display.ungrab_accelerator(action);
    return accelerators.map((accelerator) => {
      const action = global.display.grab_accelerator(accelerator, Meta.KeyBindingFlags.NON_MASKABLE);
      if (action === Meta.KeyBindingAction.NONE) return false;
      Main.wm.allowKeybinding(Meta.external_binding_name_for_action(action), Shell.ActionMode.ALL);
      this._chords.set(action, number);
      return true;
    }).every(Boolean);
  }

  showRing(x, y, size, bands) {
    this.hideRing();
    this._ring = new St.DrawingArea({ x: x - (size >> 1), y: y - (size >> 1), width: size, height: size, reactive: false });
    Shell.util_set_hidden_from_pick(this._ring, true);
    this._ring.connect("repaint", (area) => {
      const pen = area.get_context();
      for (const { From, To, Colour } of bands) {
        pen.setSourceRGB(Colour.R / 255, Colour.G / 255, Colour.B / 255);
        pen.setLineWidth(To - From);
        pen.arc(size / 2, size / 2, (From + To) / 2, 0, 2 * Math.PI);
        pen.stroke();
      }
      pen.$dispose();
    });
    composite(true);
    Main.layoutManager.uiGroup.add_child(this._ring);
    return nextSignal(global.stage, "after-paint", "it did not draw the ring: is the monitor off?");
  }

  raiseRing() {
    if (this._ring) Main.layoutManager.uiGroup.set_child_above_sibling(this._ring, null);
  }

  hideRing() {
    if (!this._ring) return;
    this._ring.destroy();
    this._ring = null;
    this._paints++;
    composite(false);
  }

  sendKeysStraight() {
    this._endBypass ??= bypassInputMethod();
  }

  setLayout(symbols) {
    this.sendKeysStraight();
    return betweenKeys(() => this._ended || this._layout.lend(symbols));
  }

  restoreKeyboard() {
    this._endBypass?.();
    this._endBypass = null;
    return this._layout.isLent && betweenKeys(() => this._layout.giveBack());
  }

  readClipboard() {
    return new Promise((resolve) => St.Clipboard.get_default().get_text(St.ClipboardType.CLIPBOARD, (_, text) => resolve(text ?? "")));
  }

  writeClipboard(text) {
    St.Clipboard.get_default().set_text(St.ClipboardType.CLIPBOARD, text);
  }
}

// eslint-disable-next-line no-unused-vars -- the installer adds the export that this shell wants
class Helper {
  enable() {
    this._exported = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this._exported.export(Gio.DBus.session, PATH);
  }

  disable() {
    this._detach();
    this._exported.unexport();
  }

  _emit(signal, body) {
    Gio.DBus.session.emit_signal(this._client, PATH, NAME, signal, body);
  }

  _detach() {
    if (!this._client) return;
    this._emit("Ended", null);
    Gio.bus_unwatch_name(this._watch);
    this._session._end();
    this._client = this._session = null;
  }

  async _answer(call, signature, work) {
    try {
      call.return_value(new GLib.Variant(signature, await work(call.get_sender() === this._client ? this._session : null)));
    } catch (error) {
      call.return_dbus_error(`${NAME}.Refused`, error.message);
    }
  }

  AttachAsync([key], call) {
    this._answer(call, "(s)", () => {
      const [, wanted] = inHome(GLib.get_user_data_dir(), "gnome-shell", "extensions", "helper@reins", "key").load_contents(null);
      if (key !== new TextDecoder().decode(wanted)) throw new Error("the key of reins's extension is not right");
      if (this._client) throw new Error("another reins is using this desktop: end it with `reins quit`");
      const missing = missingFeatures();
      if (missing.length > 0) throw new Error(`this GNOME has no way that reins knows of ${missing.join(", or of ")}: look for a newer reins`);
      this._client = call.get_sender();
      this._session = new Session(this._emit.bind(this));
      this._watch = Gio.bus_watch_name_on_connection(Gio.DBus.session, this._client, Gio.BusNameWatcherFlags.NONE, null, () => this._detach());
      return ["REVISION"];
    });
  }

  // For any other caller there is no session, and so an error.
  CallAsync([name, args], call) {
    this._answer(call, "(s)", async (session) => [JSON.stringify((await session[name](...JSON.parse(args))) ?? null)]);
  }

  CaptureAsync([seen], call) {
    this._answer(call, "(uay)", (session) => session._capture(seen));
  }
}
