// Tells the server what the page has received.
function tell(what) {
  return fetch("/tell", { method: "POST", body: String(what) });
}
