for (const all of document.querySelectorAll("[data-tick-all]")) {
  all.addEventListener("change", () => {
    for (const box of all.closest("section").querySelectorAll("[data-line]")) {
      box.checked = all.checked;
    }
  });
}

document.querySelector("[data-print]")?.addEventListener("click", () => print());
