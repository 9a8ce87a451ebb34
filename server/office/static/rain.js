// A long gauge file takes a while to send and to read, so its forms show that they are at work.
for (const form of document.querySelectorAll("form[data-slow]")) {
  const progress = form.querySelector("progress");
  form.addEventListener("submit", () => {
    progress.hidden = false;
  });
  window.addEventListener("pageshow", () => {
    progress.hidden = true;
  });
}
