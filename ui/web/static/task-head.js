// A task's heading: what it is, what it may do, and what can be done with it as a whole.

import { download, request } from "./api.js";
import { onPress } from "./buttons.js";
import { offerDeletion } from "./delete.js";
import { box, button, make, setText, syncList } from "./dom.js";
import { countText, isLive, scopeText, whenText } from "./format.js";
import { openTaskID } from "./pages.js";
import { oneLine } from "./visible.js";

/** @import { TimelineModel } from "./timeline-model.js" */

onPress(button("export-page"), () => download(`tasks/${openTaskID()}/export?format=html`));

/**
 * @param {Task} task
 * @param {TimelineModel} timeline
 * @param {Grant[]} grants
 */
export function drawHead(task, timeline, grants) {
  const live = isLive(task.status);
  setText(box("task-title"), oneLine(task.title));
  const facts = [
    task.model === "mcp" ? "MCP client" : (task.model ?? "Script"),
    placeText(task),
    whenText(task.created_at),
    countText(timeline.steps, "step"),
    timeline.tokens && countText(timeline.tokens, "token"),
  ];
  setText(box("task-facts"), facts.filter(Boolean).join(" · "));
  button("export-page").hidden = live;
  offerDeletion(live || task.on ? undefined : task); // a worker's log is its own
  drawGrants(live ? grants.filter((grant) => grant.task_id === task.id) : []);
}

/** @param {Task} task */
function placeText({ desktop, sandbox, on }) {
  if (desktop === "private") return (sandbox ? "In a sandbox" : "Private desktop") + (on ? ` on ${oneLine(on)}` : "");
  return on ? `On ${oneLine(on)}` : "Your desktop";
}

/** @param {Grant[]} grants */
function drawGrants(grants) {
  syncList(box("grants"), grants, (grant) => grant.task_id + grant.scope, ({ task_id, scope }) => {
    const revoke = make("button", "quiet", "Revoke");
    revoke.ariaLabel = `Revoke leave to ${scopeText(scope)}`;
    revoke.dataset.scope = scope;
    onPress(revoke, () => request("DELETE", `grants/${task_id}/${encodeURIComponent(scope)}`));
    return make("li", "", `May ${oneLine(scopeText(scope))}`, revoke);
  });
}
