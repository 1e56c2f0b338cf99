const form = document.getElementById("filters");
const rows = [...document.querySelectorAll(".finding")];
const texts = rows.map((row) => row.textContent.toLowerCase());

function apply() {
  const off = [...form.querySelectorAll("input[type=checkbox]:not(:checked)")];
  const words = form.elements.search.value.toLowerCase().split(/\s+/);
  rows.forEach((row, at) => {
    row.hidden = off.some((box) => row.dataset[box.name] === box.value) || !words.every((w) => texts[at].includes(w));
  });
  document.getElementById("shown").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  apply();
}
