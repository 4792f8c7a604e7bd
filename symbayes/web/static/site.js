// The live preview, drafts, submitting in place, and the staff's live table. Every page works without them.
"use strict";

const PAUSE = 300; // ms without a keystroke before a preview is asked for
const REFRESH = 10000;
const FIELDS = ".part :is(input, textarea):not([readonly])";
const DRAFT = "symbayes-draft/";

// A browser may forbid storage, or have none left. The form must work all the same.
function drafts(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function watch(form, field) {
  const name = `${DRAFT}${form.dataset.drafts}/${field.name}`;
  const part = field.closest(".part");
  const preview = part.querySelector(".preview");
  let timer;

  async function show() {
    const text = field.value;
    const body = new URLSearchParams({ token: document.querySelector("[name=token]")?.value ?? "", field: field.name, text });
    const response = await fetch(form.dataset.preview, { method: "POST", body }).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    if (text !== field.value) return;
    preview.innerHTML = html.trim();
    field.setAttribute("aria-invalid", Boolean(preview.querySelector(".unread")));
  }

  function edited(pause) {
    const changed = !["", field.defaultValue].includes(field.value.trim()); // an empty field changes no answer
    part.classList.toggle("edited", changed);
    form.querySelector(".unsent")?.toggleAttribute("hidden", !form.querySelector(".edited"));
    const draft = JSON.stringify([field.defaultValue, field.value]);
    drafts((store) => (changed ? store.setItem(name, draft) : store.removeItem(name)));
    clearTimeout(timer);
    timer = setTimeout(show, pause);
  }

  // A draft holds only over the answer on which it was begun: a later submission, from anywhere, outranks it.
  // One that was refused is shown in the part's notice, and the field goes back to the answer that counts.
  const [base, text] = drafts((store) => JSON.parse(store.getItem(name))) ?? [];
  if (base === field.defaultValue && !part.querySelector(".notice")) field.value = text;
  else drafts((store) => store.removeItem(name));
  if (field.value !== field.defaultValue) edited(0);
  field.addEventListener("input", () => edited(PAUSE));
}

// One request in place of two, and the page stays where it is. If that fails, the form is sent in the ordinary way,
// which shows why; the same answers sent twice are one attempt.
async function send(event) {
  const form = event.target;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const first = form.querySelector(".edited")?.id ?? "saved";
  const body = new URLSearchParams([...new FormData(form), ["fragment", ""]]);
  const html = await fetch(form.action, { method: "POST", body })
    .then((response) => [200, 409].includes(response.status) && response.text())
    .catch(() => null);
  form.ariaBusy = null;
  if (!html) return form.submit();
  const meanwhile = [...form.querySelectorAll(FIELDS)].filter((field) => field.value !== body.get(field.name));
  document.getElementById("problem").outerHTML = html;
  enliven();
  for (const { id, value } of meanwhile) {
    const field = document.getElementById(id);
    if (field && !field.readOnly) Object.assign(field, { value }).dispatchEvent(new Event("input"));
  }
  document.getElementById(first).focus();
}

function enliven() {
  const form = document.querySelector("form[data-preview]");
  form?.querySelectorAll(FIELDS).forEach((field) => watch(form, field));
  form?.matches("[data-marked]") && form.addEventListener("submit", send);
}

enliven();

document.querySelector("form[data-forget]")?.addEventListener("submit", () =>
  drafts((store) => Object.keys(store).forEach((name) => name.startsWith(DRAFT) && store.removeItem(name))),
);

if (document.getElementById("live")) {
  setInterval(async () => {
    const live = document.getElementById("live");
    if (document.hidden) return;
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
    if (!fresh) return location.reload();
    // Only what differs is replaced, so that the focus and the scrolling stay where they are.
    const [old, now] = [live, fresh].map((node) => [...node.querySelectorAll(".facts, .notice, tr > td")]);
    if (old.length !== now.length) return live.replaceWith(fresh);
    old.forEach((node, n) => node.isEqualNode(now[n]) || node.replaceWith(now[n]));
  }, REFRESH);
}
