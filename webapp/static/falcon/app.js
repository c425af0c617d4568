import { byId } from "falcon/dom.js";

const TOAST_MS = 8000;

/** A form with data-call="METHOD PATH" sends its fields to the API, and may then go to data-then. */
async function call(form) {
  const [method, path] = form.dataset.call.split(" ");
  const typed = (field) => (field.type === "number" || "json" in field.dataset ? parsed(field) : field.value);
  const named = [...form.elements].filter((field) => field.name && !field.disabled);
  const fields = Object.fromEntries(named.map((field) => [field.name, typed(field)]));
  const body = JSON.stringify(form.dataset.within ? { [form.dataset.within]: fields } : fields);
  const headers = { "Content-Type": "application/json", "X-CSRFToken": document.body.dataset.csrf };
  const response = await fetch(path, { method, headers, body });
  const answer = response.status === 204 ? {} : await response.json();
  if (!response.ok) return refuse(form, answer.detail);
  if (form.querySelector("[data-closes]")) form.closest("dialog").close();
  if (form.dataset.then) location = form.dataset.then.replace("ID", answer.id);
}

const parsed = (field) => (field.type === "number" ? field.valueAsNumber : JSON.parse(field.value));

function refuse(form, cause) {
  const notice = form.closest("dialog")?.querySelector("[role=alert]") ?? byId("refusal");
  Object.assign(notice, { textContent: cause, hidden: false });
  setTimeout(() => (notice.hidden ||= notice.textContent === cause), TOAST_MS);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  if (!form.dataset.call) return;
  event.preventDefault();
  if (form.ariaBusy) return; // a double click must not extend a search twice
  form.ariaBusy = "true";
  await call(form).catch(() => refuse(form, "The server did not answer. Try again."));
  form.ariaBusy = null;
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens) byId(target.dataset.opens).showModal();
  if ("closes" in target.dataset) target.closest("dialog").close();
  if (!target.closest(".menu > summary")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (event.key === "Enter" && event.target.dataset.enter) {
    event.preventDefault();
    byId(event.target.dataset.enter).click();
  }
});
