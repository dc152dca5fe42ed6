// Runs inside GNOME's shell. It serves one reins at a time, and undoes all that it did for it once it leaves the bus.
/* global Clutter, Gio, GLib, Meta, Shell, St, Main, Keyboards, global, TextDecoder */

const PATH = "/org/reins/Helper";
const NAME = "org.reins.Helper";
const INTERFACE = `<node><interface name="${NAME}">
  <method name="Attach"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Call"><arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Capture"><arg type="u" direction="in"/><arg type="u" direction="out"/><arg type="ay" direction="out"/></method>
</interface></node>`;

const inHome = (base, ...parts) => Gio.File.new_for_path(GLib.build_filenamev([base, ...parts]));
const box = ({ x, y, width, height }) => ({ x, y, width, height });
const backend = () => global.backend ?? Meta.get_backend();
const allWindows = () => global.get_window_actors().map((actor) => actor.meta_window).reverse();
const idOf = (window) => window?.get_stable_sequence() ?? 0;

// Input events come before this in the shell's main loop.
const afterInput = () => new Promise((resolve) => GLib.idle_add(GLib.PRIORITY_HIGH_IDLE, () => (resolve(), GLib.SOURCE_REMOVE)));
const sleep = (ms) => new Promise((resolve) => GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => (resolve(), GLib.SOURCE_REMOVE)));

// A full-screen window would otherwise go straight to the monitor, with no ring over it.
function composite(always) {
  if (global.compositor?.disable_unredirect) global.compositor[always ? "disable_unredirect" : "enable_unredirect"]();
  else Meta[always ? "disable_unredirect_for_display" : "enable_unredirect_for_display"](global.display);
}

// Session's methods are what reins may call.
class Session {
  constructor(emit) {
    Object.assign(this, { _paints: 1, _changes: 0, _ring: null, _lent: false, _ended: false, _chords: new Map() });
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
    this.restoreLayout();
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
    const [{ x, y }, modifiers] = (backend().get_cursor_tracker?.() ?? Meta.CursorTracker.get_for_display(global.display)).get_pointer();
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
    return new Promise((resolve, reject) => {
      const painted = global.stage.connect("after-paint", () => (global.stage.disconnect(painted), GLib.source_remove(late), resolve()));
      const late = GLib.timeout_add(GLib.PRIORITY_DEFAULT, 3000, () => (global.stage.disconnect(painted), reject(new Error("it did not draw the ring: is the monitor off?")), GLib.SOURCE_REMOVE));
    });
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

  // A change of layout makes the shell forget the modifiers that are down, which may be half a stop chord. So it
  // waits until there are none, and reports whether the person touched anything while it was under way.
  async _swap(change) {
    const held = 1 | 4 | 8 | 64;
    const idle = backend().get_core_idle_monitor();
    const lastInput = () => GLib.get_monotonic_time() / 1000 - idle.get_idletime();
    await afterInput();
    for (let tries = 0; tries < 500 && this.state().modifiers & held; tries++) await sleep(20);
    await afterInput();
    const before = lastInput();
    change();
    await sleep(2);
    await afterInput();
    return lastInput() - before > 3;
  }

  // Of the person's options, those that move keys such as Ctrl and Esc stay, so that their stop chord is where they know it.
  setLayout(symbols) {
    return this._swap(() => {
      if (this._ended) return;
      const file = inHome(GLib.get_user_config_dir(), "xkb", "symbols", "reins");
      const options = (Keyboards.getKeyboardManager()._currentKeymap?.options ?? "").split(",").filter((option) => /^(caps|ctrl|altwin):/.test(option));
      GLib.mkdir_with_parents(file.get_parent().get_path(), 0o700);
      file.replace_contents(symbols, null, false, Gio.FileCreateFlags.PRIVATE, null);
      this._lent = true;
      try {
        backend().set_keymap("reins", "", options.join(), ...(backend().set_keymap.length > 3 ? [""] : []));
        backend().lock_layout_group(0);
      } finally {
        file.delete(null); // it shows which characters were typed
      }
    });
  }

  restoreLayout() {
    if (!this._lent) return false;
    return this._swap(() => {
      const keyboards = Keyboards.getKeyboardManager();
      keyboards._currentKeymap = null;
      keyboards.reapply();
      this._lent = false;
    });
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
