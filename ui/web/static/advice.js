// The daemon's messages advise commands, as they also go to terminals. On the page, they point to the page.

/** @type {[RegExp, string][]} */
const rewordings = [
  [/(?:run|give reins a valid API key with) `reins login.*/, "save a key in Settings"],
  [/`reins login` keeps an API key/, "save an API key in Settings"],
  [/give its server's address in config\.yaml.*/, "give its server's address in Settings"],
  [/start it with `ollama serve`, or set OLLAMA_HOST/, "start Ollama, or give its address in Settings"],
  [/(?:get it|Get one) with `ollama pull ([^`]+)`/, "Download $1 in Ollama"],
  [/set other hotkeys in config\.yaml(?: and run `reins quit`)?/, "add another stop chord in Settings"],
  [/see mcpServers in config\.yaml/, "add it in Settings"],
  [/run `reins doctor --fix`/g, "press “Fix what reins can” in Settings"],
  [/`reins doctor --fix`/g, "“Fix what reins can” in Settings"],
  [/use `--desktop private`/g, "choose a private desktop"],
  [/after `reins quit`/, "after you quit reins from its tray icon"],
  [/run `reins` once/, "open reins once"],
  [/ with `reins (?:pause|changes \S+)`/, ""],
  [/`reins changes (\S+)`/, "the task $1"],
  [/ and `reins doctor`/, ", and start it again"],
  [/(?:run )?`reins quit`/, "quit reins from its tray icon"],
  [/: `reins (?:ls|fleet)` lists .*/, ""],
  [/end it with `reins rm`/, "delete it"],
  [/`reins rm ID` ends that of a task/, "it ends when you delete a task"],
  [/: start it with `reins serve --fleet URL`/, ""],
  [/give it with --set \S+, or in the variable \w+/, "fill it in"],
];

/** @param {string} message from reins itself, never a model's or a window's text */
export const forPage = (message) => rewordings.reduce((text, [command, onPage]) => text.replace(command, onPage), message);
