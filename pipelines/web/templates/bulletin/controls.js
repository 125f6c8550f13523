// Without scripts, as in a mail reader, the page shows its first place and every event.
const MOST_ROWS = 50;
const byId = (id) => document.getElementById(id);

byId("place")?.addEventListener("change", (change) => {
  for (const panel of document.querySelectorAll("[data-place]")) {
    panel.hidden = panel.dataset.place !== change.target.value;
  }
});

function filterEvents() {
  const words = byId("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  const isAll = byId("status").value === "all" || words.length > 0;
  let found = 0;
  for (const row of byId("event-table").tBodies[0].rows) {
    const text = row.textContent.toLowerCase();
    const fits = (isAll || row.dataset.status !== "earlier") && words.every((word) => text.includes(word));
    found += fits;
    row.hidden = !fits || (found > MOST_ROWS && byId("status").value !== "all");
  }
  const shown = byId("event-table").querySelectorAll("tbody tr:not([hidden])").length;
  byId("found").textContent = shown < found ? `The first ${shown} of ${found}` : `${found} shown`;
}

if (byId("event-table")) {
  for (const id of ["words", "status"]) byId(id).addEventListener("input", filterEvents);
  filterEvents();
}
