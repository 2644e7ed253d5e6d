const form = document.querySelector("form");
const markers = [...document.querySelectorAll("button[data-number]")];
const details = document.getElementById("details");

function choose(marker) {
  for (const element of document.querySelectorAll("main .chosen, main .role-a, main .role-b, main .role-c")) {
    element.classList.remove("chosen", "role-a", "role-b", "role-c");
  }
  details.replaceChildren();
  if (!marker) return;
  const number = marker.dataset.number;
  marker.classList.add("chosen");
  for (const role of "abc") {
    for (const segment of document.querySelectorAll(`[data-roles~="${role}${number}"]`)) {
      segment.classList.add(`role-${role}`);
    }
  }
  details.append(document.getElementById(`card-${number}`).content.cloneNode(true));
}

function filter() {
  const settings = new FormData(form);
  const [groups, kinds] = ["group", "kind"].map((name) => new Set(settings.getAll(name)));
  const least = form.elements.least.value = settings.get("confidence");
  for (const marker of markers) {
    const { group, kind, confidence } = marker.dataset;
    marker.hidden = !groups.has(group) || !kinds.has(kind) || confidence < least / 100;
  }
  const visible = markers.filter((marker) => !marker.hidden);
  const numbers = new Set(visible.map((marker) => marker.dataset.number));
  for (const segment of document.querySelectorAll("[data-roles]")) {
    segment.classList.toggle("off", !segment.dataset.roles.split(" ").some((role) => numbers.has(role.slice(1))));
  }
  form.elements.count.value = `${visible.length} of ${markers.length} relations`;
  if (!document.querySelector(".chosen:not([hidden])")) choose(visible[0]);
}

for (const marker of markers) marker.onclick = marker.onfocus = () => choose(marker);
form.oninput = filter;
filter();
