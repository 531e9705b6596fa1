// The buttons, the keys and the panel of the picked unit. Text from the fight is only ever set as text.

const $ = (id) => document.getElementById(id);
const fight = new Fight(JSON.parse($("data").textContent));
const picture = new Picture($("picture"), fight);
const view = { time: fight.start, isPlaying: false, picked: undefined };
const NO_DECISIONS = [];
const decisions = new MomentList($("decisions"), ({ time }) => pauseAt(time));
const deaths = new MomentList($("deaths"), ({ time, unit }) => {
  pauseAt(time);
  pick(unit);
});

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

/** The address holds the moment, the unit and the site, so that they can be sent. In play it changes once a second. */
let address;

function writeAddress() {
  const time = view.isPlaying ? Math.floor(view.time) : Number(view.time.toFixed(2));
  const parts = new URLSearchParams({ t: time, ...(view.picked && { unit: view.picked.looks[0].label }) });
  if (fight.sites.size > 1) parts.set("site", $("site").value);
  if (address !== `#${parts}`) location.replace((address = `#${parts}`));
}

function readAddress() {
  if (location.hash === address) return;
  const parts = new URLSearchParams(location.hash.slice(1));
  if (fight.sites.has(parts.get("site"))) $("site").value = parts.get("site");
  view.picked = fight.byLabel.get(parts.get("unit"));
  pauseAt(Number(parts.get("t")) || 0);
}

function show() {
  const site = view.picked?.lookAt(view.time)?.site;
  if (site) $("site").value = site;
  $("play").textContent = view.isPlaying ? "Pause" : "Play";
  $("time").value = view.time;
  $("time").ariaValueText = $("clock").textContent = `${view.time.toFixed(1)} of ${fight.end} s`;
  $("facts").textContent = view.picked ? factsOf(view.picked) : "";
  $("unit").selectedIndex = [...fight.units.values()].indexOf(view.picked) + 1;
  decisions.show(view.picked?.decisions ?? NO_DECISIONS, view.time);
  deaths.show(fight.deaths, view.time);
  writeAddress();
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

// A control keeps its own keys only for someone who has come to it by the Tab key.
let hasTabbed = false;
addEventListener("pointerdown", () => (hasTabbed = false));
addEventListener("keydown", (event) => {
  hasTabbed ||= event.key === "Tab";
  const isTaken = hasTabbed && (event.target.tagName === "SELECT" || (event.target.tagName === "BUTTON" && event.key === " "));
  const action = KEYS.get(event.key.toLowerCase());
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!hasTabbed && event.target.tagName === "BUTTON") event.target.blur();
  action();
});

addEventListener("hashchange", readAddress);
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
$("deaths-title").hidden = $("deaths").hidden = !fight.deaths.length;
for (const share of new Set(fight.deaths.map(({ time }) => ((100 * (time - fight.start)) / (fight.end - fight.start || 1)).toFixed(1)))) {
  $("death-marks").append(element("i", { style: `left: ${share}%` }));
}
new ResizeObserver(show).observe($("picture"));

let lastFrame;
requestAnimationFrame(function frame(now) {
  // A hidden tab gets no frames, and must not skip ahead when it returns.
  if (view.isPlaying) seek(view.time + (Math.min(now - (lastFrame ?? now), 250) / 1000) * $("speed").value);
  lastFrame = now;
  requestAnimationFrame(frame);
});
readAddress();
