"use strict";
const $ = (id) => document.getElementById(id);
const FLAGS = "flags";
const COMMENT_KEYS = "qwerty";
const share = JSON.parse($("share").textContent);
const assignment = document.body.dataset.assignment;
const marker = Math.random().toString(36).slice(2);

// Marks wait in the browser's storage until the server has them, so closing the page loses none.
const prefix = `course-mark/${assignment}/${share ? share.name : ""}/`;
const outbox = {
  count: 0,
  keys: () => Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort(),
  read: (keys) => keys.map((key) => JSON.parse(localStorage[key])),
  add(message) {
    const order = `${Date.now()}-${String(this.count++).padStart(6, "0")}-${marker}`;
    localStorage[prefix + order] = JSON.stringify(message);
  },
};

let queues = [], queueKey = "", review = false, showNames = false;
let hand = [], passed = [], history = [], draft = null, offered = {};
let fault = "", busy = false, again = false, downloaded = 0, turn = 0;
const queue = () => queues.find((each) => each.key === queueKey);
const rounded = (value) => Math.round(value * 100) / 100;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function toggle(key, label, pressed, onclick) {
  const button = make("button", { onclick }, ...(key ? [make("kbd", {}, key)] : []), label);
  button.setAttribute("aria-pressed", pressed);
  return button;
}

async function askServer(request, keys) {
  const response = await fetch("/", {
    method: "POST",
    headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
    body: JSON.stringify({ ...request, messages: outbox.read(keys) }),
    signal: AbortSignal.timeout(8000),
  }).catch(() => { throw new Error("The server does not answer. Start `course mark` again."); });
  if (!response.ok) throw new Error(await response.text());
  const reply = await response.json();
  keys.forEach((key) => localStorage.removeItem(key));
  return reply;
}

function askShare(request, keys) {
  const messages = outbox.read(keys);
  const marks = new Map(messages.map((message) => [message.task + message.answer, message.mark]));
  const itemsOf = (key) => (share.items[key] || []).map((item) => (
    { ...item, done: marks.has(key + item.answer), mark: marks.get(key + item.answer) || item.mark }));
  const seen = new Set([...request.holding, ...request.passed]);
  return {
    kept: request.holding,
    items: itemsOf(request.queue).filter((item) => item.done === request.review && !seen.has(item.id)),
    queues: share.queues.map((each) => ({
      ...each,
      total: itemsOf(each.key).length,
      left: itemsOf(each.key).filter((item) => !item.done).length,
      comments: messages.filter((m) => m.task === each.key).flatMap((m) => m.mark.comment.split("\n\n")),
    })),
  };
}

async function sync() {
  if (busy) { again = true; return; }
  busy = true;
  const asked = turn, holding = hand.filter((item) => !item.revisited).map((item) => item.id);
  try {
    const request = { marker, queue: queueKey, review, holding, passed };
    const reply = await (share ? askShare : askServer)(request, outbox.keys());
    fault = "";
    if (!outbox.keys().some((key) => localStorage[key].includes('"criteria":'))) queues = reply.queues;
    if (asked === turn) {
      const lost = (item) => holding.includes(item.id) && !reply.kept.includes(item.id);
      if (hand[0] && lost(hand[0])) $("hint").textContent = "That answer has changed, or another marker has it.";
      hand = [...hand.filter((item) => !lost(item)), ...reply.items];
    }
    if (!queueKey) open((queues.find((each) => each.left) || queues[0]).key);
  } catch (error) {
    fault = error.message;
  }
  busy = false;
  draw();
  if (again) { again = false; sync(); }
}

function open(key, reviewing = false) {
  [queueKey, review, hand, passed, history] = [key, reviewing, [], [], []];
  turn++;
  sync();
}

function send(message) {
  try {
    outbox.add(message);
    return true;
  } catch {
    $("hint").textContent = "Not saved: this browser's storage is full or switched off.";
  }
}

function moveOn(keepOut) {
  const item = hand.shift();
  history.push(item);
  if (keepOut) passed.push(item.id);
  $("hint").textContent = "";
  document.activeElement.blur();
  draw();
  sync();
}

function goBack() {
  if (!history.length) return;
  hand.unshift({ ...history.pop(), revisited: true });
  draw();
}

function points() {
  if (draft.met === null) return draft.score;
  const ticked = queue().criteria.filter((criterion) => draft.met.includes(criterion.id));
  return Math.min(Math.max(ticked.reduce((sum, c) => sum + c.share, 0), 0), 1) * queue().points;
}

function save() {
  const item = hand[0], score = points(), most = queue().points;
  if (score === null || !(score >= 0 && score <= most)) {
    $("hint").textContent = `Tick a criterion, press 0 for none, or type points from 0 to ${most}.`;
    return;
  }
  const mark = { score, out_of: most, met: draft.met, comment: $("comment").value.trim() };
  if (!send({ works: item.works, task: queueKey, answer: item.answer, mark })) return;
  item.mark = mark;
  moveOn(review);
}

function settle() {
  const item = hand[0], fields = [...$("rows").querySelectorAll("input")];
  if (!fields.every((field) => field.reportValidity())) return;
  const changed = item.rows.map((row, n) => [row, fields[n].valueAsNumber])
    .filter(([row, score]) => !Number.isNaN(score) && score !== row.score);
  const messages = changed.map(([row, score]) => ({
    works: [item.marked_in], task: row.task, answer: row.answer,
    mark: { score, out_of: row.points, comment: row.comment },
  }));
  messages.push({ works: item.works, settled: item.doubts, attempts: item.attempts });
  if (!messages.every(send)) return;
  changed.forEach(([row, score]) => { row.score = score; });
  moveOn(true);
}

function tick(ids) {
  draft.met = ids;
  $("hint").textContent = "";
  drawMark();
}

function tickOne(criterion) {
  const met = draft.met || [];
  tick(met.includes(criterion.id) ? met.filter((id) => id !== criterion.id) : [...met, criterion.id]);
}

function reuse(comment) {
  const parts = $("comment").value.split("\n\n").filter((part) => part.trim());
  $("comment").value = (parts.includes(comment) ? parts.filter((p) => p !== comment) : [...parts, comment]).join("\n\n");
  drawMark();
}

function changeCriteria(criteria) {
  if (!send({ task: queueKey, criteria: criteria.map(({ id, text, share }) => ({ id, text, share })) })) return;
  queue().criteria = criteria;
  sync();
}

function addCriterion() {
  const text = (prompt("What does the answer do? Students will read this.") || "").trim();
  const html = make("p", {}, text).outerHTML, id = Math.random().toString(36).slice(2, 10);
  if (text) changeCriteria([...queue().criteria, { id, text, html, share: 0 }]);
}

function criterionRow(criterion, n) {
  const most = queue().points, label = make("div", { innerHTML: criterion.html });
  const button = toggle(n < 9 && `${n + 1}`, label, (draft.met || []).includes(criterion.id), () => tickOne(criterion));
  const field = make("input", {
    type: "number", step: "any", min: -most, max: most, required: true, disabled: Boolean(share),
    value: rounded(criterion.share * most), ariaLabel: "Points of this criterion",
    onchange: () => field.reportValidity() && changeCriteria(queue().criteria.map((other) => (
      other.id === criterion.id ? { ...other, share: field.valueAsNumber / (most || 1) } : other))),
  });
  return make("div", { className: "choice" }, button, field);
}

// Nothing is rebuilt unless it has changed, or a click or a field would lose its target.
function redraw(id, state, children) {
  const element = $(id), text = JSON.stringify(state);
  if (element.dataset.state === text) return;
  element.dataset.state = text;
  element.replaceChildren(...children());
}

function drawMark() {
  const { criteria, comments } = queue(), parts = $("comment").value.split("\n\n");
  // A comment keeps its key while the page is open.
  const known = offered[queueKey] = [...new Set([...(offered[queueKey] || []), ...comments])].filter(Boolean).slice(0, 12);
  redraw("criteria", [queueKey, criteria, draft.met], () => criteria.map(criterionRow));
  redraw("comments", [known, known.map((text) => parts.includes(text))], () => known.map((text, n) => make(
    "div", { className: "choice" },
    toggle(COMMENT_KEYS[n]?.toUpperCase(), make("span", {}, text), parts.includes(text), () => reuse(text)))));
  if (document.activeElement !== $("score")) $("score").value = points() === null ? "" : rounded(points());
}

function who(item, what) {
  if (showNames) return item.names.join("; ");
  return what + (item.works.length > 1 && queueKey !== FLAGS ? `, given by ${item.works.length} students` : "");
}

function drawAnswer(item) {
  const heading = queue();
  if (draft?.item !== item) {
    draft = { item, met: item.mark.met, score: item.mark.score };
    $("answer").innerHTML = item.html;
    $("comment").value = item.mark.comment;
    $("earlier").textContent = item.earlier;
    for (const part of ["model", "advice", "question"]) $(part).innerHTML = heading[part];
    $("points").textContent = `of ${heading.points}`;
    $("answer").dataset.id = item.id;
    scrollTo(0, 0);
  }
  $("who").textContent = who(item, "Answer");
  drawMark();
}

function drawFlagged(item) {
  $("whose").textContent = who(item, "Why this work is flagged");
  redraw("reasons", item.id, () => item.reasons.map((html) => make("li", { innerHTML: html })));
  redraw("rows", item.id, () => item.rows.map((row) => make(
    "div", { className: "row" },
    make("label", {}, row.title, make("input", { type: "number", step: "any", min: 0, max: row.points, value: row.score ?? "" }), `of ${row.points}`),
    make("p", { innerHTML: row.message }), make("div", { innerHTML: row.html }))));
}

function drawState() {
  const count = outbox.keys().length, state = $("state"), changes = `${count} change${count === 1 ? "" : "s"}`;
  state.classList.toggle("failed", Boolean(fault));
  if (share) state.textContent = count > downloaded ? "Kept in this browser. Download them to send them back." : "";
  else if (fault) state.textContent = `${count ? `${changes} not saved. ` : ""}${fault}`;
  else state.textContent = count ? "Saving…" : "All saved";
}

function draw() {
  drawState();
  if (!queue()) return;
  const item = hand[0], tabs = queues.map(({ key, title, left, total }) => [key, `${title}: ${left} of ${total} left`]);
  redraw("queues", [tabs, queueKey], () => tabs.map(([key, label]) => toggle("", label, key === queueKey, () => open(key))));
  $("review").setAttribute("aria-pressed", review);
  $("names")?.setAttribute("aria-pressed", showNames);
  $("empty").hidden = Boolean(item);
  $("written").hidden = $("keys").hidden = !item || queueKey === FLAGS;
  $("flagged").hidden = !item || queueKey !== FLAGS;
  if (item) return (queueKey === FLAGS ? drawFlagged : drawAnswer)(item);
  delete $("answer").dataset.id;
  const rest = `${queue().left} were skipped, or are with other markers. Choose the question again to see those that are free.`;
  $("empty").textContent = busy || again ? "…" : review ? "No more marked answers." : queue().left ? rest : "All done here.";
}

function onKey(event) {
  const key = event.key.toLowerCase(), field = event.target.closest("input, textarea"), item = hand[0];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isCriterion = field && $("criteria").contains(field);
  if (field && (key === "escape" || (isCriterion && key === "enter"))) return field.blur();
  if (field && (key !== "enter" || event.shiftKey)) return;
  if (key === "enter" && event.target.closest("button:focus-visible")) return;
  const actions = { arrowleft: goBack, n: $("names")?.onclick };
  if (item) Object.assign(actions, { arrowright: () => moveOn(true), enter: queueKey === FLAGS ? settle : save });
  if (item && queueKey !== FLAGS) {
    const { criteria } = queue();
    criteria.slice(0, 9).forEach((criterion, n) => { actions[n + 1] = () => tickOne(criterion); });
    offered[queueKey].slice(0, 6).forEach((text, n) => { actions[COMMENT_KEYS[n]] = () => reuse(text); });
    actions[0] = () => tick([]);
    actions.a = () => tick(criteria.filter((criterion) => criterion.share > 0).map(({ id }) => id));
    actions.c = () => $("comment").focus();
    actions.p = () => $("score").select();
  }
  if (!actions[key] || event.repeat) return;
  event.preventDefault();
  actions[key]();
}

function download() {
  const messages = outbox.read(outbox.keys());
  const file = new Blob([JSON.stringify({ format: 2, assignment, share: share.name, messages })]);
  make("a", { href: URL.createObjectURL(file), download: `${assignment}-${share.name}-marks.json` }).click();
  downloaded = messages.length;
  drawState();
}

const clicks = {
  save, settle, download, back: goBack, add: addCriterion,
  skip: () => moveOn(true), pass: () => moveOn(true),
  review: () => open(queueKey, !review),
  names: () => { showNames = !showNames; draw(); },
};
for (const [id, onclick] of Object.entries(clicks)) if ($(id)) $(id).onclick = onclick;
$("score").oninput = () => {
  Object.assign(draft, { met: null, score: $("score").value === "" ? null : $("score").valueAsNumber });
  drawMark();
};
addEventListener("keydown", onKey);
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("beforeunload", (event) => outbox.keys().length > downloaded && event.preventDefault());
addEventListener("pagehide", () => share || fetch("/", {
  method: "POST", keepalive: true, body: JSON.stringify({ marker }),
  headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
}));
setInterval(sync, 1500);
sync();
