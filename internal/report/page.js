"use strict";
const byId = (id) => document.getElementById(id);

// Hides each command that lacks one of the words typed, or is of a sort not asked for.
function filter(rows) {
  const words = byId("query").value.toLowerCase().split(/\s+/);
  const onlyRefused = byId("refused").checked;
  const withMinor = byId("minor").checked;
  let shown = 0;
  for (const { item, text } of rows) {
    item.hidden =
      (onlyRefused && !item.classList.contains("denied")) ||
      (!withMinor && item.classList.contains("minor")) ||
      !words.every((word) => text.includes(word));
    shown += item.hidden ? 0 : 1;
  }
  byId("shown").textContent = `${shown} of ${rows.length}`;
}

if (byId("log")) {
  const rows = Array.from(byId("log").children, (item) => ({
    item,
    text: Array.from(item.querySelectorAll("code, del, i"), (part) => part.textContent).join(" ").toLowerCase(),
  }));
  byId("filter").hidden = false;
  byId("filter").addEventListener("input", () => filter(rows));
  filter(rows);
}
