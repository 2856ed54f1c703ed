// Renews a page that is waiting for a job, and keeps a form to its number of ticks. Both work without this, too.

async function renew() {
  const main = document.querySelector("main[data-waiting]");
  if (!main) return;
  const reply = await fetch(location.href).catch(() => null);
  if (reply && reply.status < 500) {
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    const next = fresh.querySelector("main");
    update(main, next);
    main.toggleAttribute("data-waiting", next.hasAttribute("data-waiting"));
    document.title = fresh.title;
  }
  setTimeout(renew, 1000);
}

/** Replaces only the parts that have changed, so that a link in another part keeps the focus. */
function update(main, next) {
  const parts = [...next.children];
  if (parts.length !== main.children.length) main.replaceChildren(...parts);
  for (const [at, part] of parts.entries())
    if (!part.isEqualNode(main.children[at])) main.children[at].replaceWith(part);
}

document.addEventListener("change", ({ target: { form } }) => {
  if (!form?.dataset.most) return;
  const boxes = [...form.querySelectorAll("[type=checkbox]")];
  const isFull = boxes.filter((box) => box.checked).length >= form.dataset.most;
  for (const box of boxes) box.disabled = isFull && !box.checked;
});

setTimeout(renew, 400);
