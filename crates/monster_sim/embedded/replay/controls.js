// The buttons, the keys and the panel of the picked unit. Text from the fight is only ever set as text.

/** How many decisions are listed before and after the present. */
const LISTED = 150;

const $ = (id) => document.getElementById(id);
const fight = new Fight(JSON.parse($("data").textContent));
const picture = new Picture($("picture"), fight);
const view = { time: fight.start, isPlaying: false, picked: undefined, listed: undefined };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function factsOf(unit) {
  const look = unit.lookAt(view.time);
  if (!look) return view.time < unit.looks[0].time ? "It has not appeared yet." : "It is gone.";
  const target = fight.units.get(look.target)?.looks[0].label;
  const kind = [look.kind, ...(look.grade ? [`level ${look.grade[0]}`, look.grade[1]] : []), `of the ${look.faction}`];
  const deeds = [look.combat ? "in combat" : look.state, target && `targets ${target}`, look.cast && `casts ${look.cast}`];
  const effects = look.effects.map(([name, stacks]) => (stacks > 1 ? `${name} ×${stacks}` : name));
  const lines = [kind, [`health ${look.hp} of ${look.hp_max}`], deeds.filter(Boolean), effects];
  return lines.map((line) => line.join(", ")).join("\n");
}

/** The list is made anew only when the present nears its end, so that it keeps the focus and its place. */
function listDecisions(unit) {
  const [list, decisions] = [$("decisions"), unit?.decisions ?? []];
  const past = countUpTo(decisions, view.time);
  if (view.listed?.unit === unit && view.listed?.past === past) return;
  const first = Math.max(0, (Math.floor(past / LISTED) - 1) * LISTED);
  if (view.listed?.unit !== unit || view.listed?.first !== first) {
    const item = ({ time, text }) => {
      const words = [element("time", {}, `${time} s`), element("span", {}, text)];
      return element("li", {}, element("button", { type: "button", onclick: () => pauseAt(time) }, ...words));
    };
    list.replaceChildren(...decisions.slice(first, first + 3 * LISTED).map(item));
  }
  view.listed = { unit, past, first };
  [...list.children].forEach((item, index) => {
    const { time } = decisions[first + index];
    item.className = first + index >= past ? "later" : time === decisions[past - 1].time ? "now" : "";
  });
  list.scrollTop = (list.children[past - 1 - first]?.offsetTop ?? 0) - list.clientHeight / 2;
}

function show() {
  const site = view.picked?.lookAt(view.time)?.site;
  if (site) $("site").value = site;
  $("play").textContent = view.isPlaying ? "Pause" : "Play";
  $("time").value = view.time;
  $("time").ariaValueText = $("clock").textContent = `${view.time.toFixed(1)} of ${fight.end} s`;
  $("facts").textContent = view.picked ? factsOf(view.picked) : "";
  listDecisions(view.picked);
  picture.draw(view.time, $("site").value, view.picked);
}

function seek(time) {
  view.time = Math.max(fight.start, Math.min(time, fight.end));
  view.isPlaying &&= view.time < fight.end;
  show();
}

function pauseAt(time) {
  view.isPlaying = false;
  seek(time);
}

function stepBy(steps) {
  const round = steps > 0 ? (it) => Math.floor(it + 1e-6) : (it) => Math.ceil(it - 1e-6);
  pauseAt((round(view.time / fight.step) + steps) * fight.step);
}

function playOrPause() {
  view.isPlaying = !view.isPlaying;
  seek(view.isPlaying && view.time >= fight.end ? fight.start : view.time);
}

function pick(unit) {
  view.picked = unit;
  picture.shift = [0, 0];
  $("unit").selectedIndex = [...fight.units.values()].indexOf(unit) + 1;
  show();
}

/** Goes round the units that are there at present. */
function pickNext(way) {
  const present = [...fight.units.values()].filter((unit) => unit.lookAt(view.time));
  const index = present.indexOf(view.picked);
  pick(present.at((index < 0 ? Math.min(way, 0) : index + way) % present.length));
}

function changeSpeed(by) {
  $("speed").selectedIndex = Math.max(0, Math.min($("speed").selectedIndex + by, $("speed").length - 1));
}

function zoomBy(factor) {
  picture.zoom *= factor;
  show();
}

const KEYS = new Map(Object.entries({
  " ": playOrPause,
  arrowleft: () => stepBy(-1),
  arrowright: () => stepBy(1),
  home: () => pauseAt(fight.start),
  end: () => pauseAt(fight.end),
  s: () => changeSpeed(-1),
  f: () => changeSpeed(1),
  p: () => pickNext(-1),
  n: () => pickNext(1),
  escape: () => pick(undefined),
  "+": () => zoomBy(1.5),
  "=": () => zoomBy(1.5),
  "-": () => zoomBy(1 / 1.5),
}));

addEventListener("keydown", (event) => {
  const isTaken = event.target.tagName === "SELECT" || (event.target.tagName === "BUTTON" && event.key === " ");
  const action = KEYS.get(event.key.toLowerCase());
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

let dragged = 0;
$("picture").onpointerdown = (event) => {
  dragged = 0;
  event.target.setPointerCapture(event.pointerId);
};
$("picture").onpointermove = ({ buttons, movementX, movementY }) => {
  if (buttons !== 1 || (dragged += Math.hypot(movementX, movementY)) < 5) return;
  picture.shift = [picture.shift[0] - movementX / picture.scale, picture.shift[1] + movementY / picture.scale];
  show();
};
$("picture").onclick = ({ offsetX, offsetY }) => dragged < 5 && pick(picture.unitAt(offsetX, offsetY));
$("picture").onwheel = (event) => {
  event.preventDefault();
  zoomBy(1.2 ** -Math.sign(event.deltaY));
};
$("play").onclick = playOrPause;
$("time").oninput = () => seek(Number($("time").value));
$("zoom-in").onclick = KEYS.get("+");
$("zoom-out").onclick = KEYS.get("-");
$("unit").onchange = () => pick([...fight.units.values()][$("unit").selectedIndex - 1]);
$("site").onchange = () => pick(undefined);

document.title = `Replay of ${fight.name}`;
$("name").textContent = fight.name;
Object.assign($("time"), { min: fight.start, max: fight.end });
for (const name of fight.sites.keys()) $("site").add(new Option(name, name));
$("site-label").hidden = fight.sites.size < 2;
$("site").value = [...fight.units.values()].map((unit) => unit.looks[0]).find((look) => !look.grade)?.site ?? $("site").value;
for (const unit of fight.units.values()) $("unit").add(new Option(unit.looks[0].label));
for (const faction of fight.factions) {
  $("factions").append(element("span", { style: `color: ${picture.colours.get(faction)}` }, `● ${faction}`), " ");
}
new ResizeObserver(show).observe($("picture"));

let lastFrame;
requestAnimationFrame(function frame(now) {
  // A hidden tab gets no frames, and must not skip ahead when it returns.
  if (view.isPlaying) seek(view.time + (Math.min(now - (lastFrame ?? now), 250) / 1000) * $("speed").value);
  lastFrame = now;
  requestAnimationFrame(frame);
});
show();
