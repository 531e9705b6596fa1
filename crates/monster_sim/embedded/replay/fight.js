// The records, sorted so that any moment can be looked up. Times are in seconds.

/** How long a hit, a call or a skill stays in the picture. */
const FLASH = 1;
/** Marks are filed under each span of this length that they are seen in. */
const SPAN = 4;

/** How many of the items, which are in order of time, lie at or before a time. */
function countUpTo(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time + 1e-6) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Unit {
  looks = [];
  decisions = [];
  goneAt = Infinity;

  /** Nothing if it is not there at that time. */
  lookAt(time) {
    return time + 1e-6 < this.goneAt ? this.looks[countUpTo(this.looks, time) - 1] : undefined;
  }
}

class Site {
  map;
  cells = [];
  /** The box that holds every place where a unit has stood. */
  box = [Infinity, Infinity, -Infinity, -Infinity];

  include([x, y]) {
    const [left, bottom, right, top] = this.box;
    this.box = [Math.min(left, x), Math.min(bottom, y), Math.max(right, x), Math.max(top, y)];
  }
}

/** The value for a key, which is made if there is none. */
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

class Fight {
  units = new Map();
  sites = new Map();
  factions = new Set();
  #byLabel = new Map();
  #marks = [];
  /** The casts and fields that a later event may end early. */
  #open = new Map();
  #spans = new Map();

  constructor({ head, records }) {
    Object.assign(this, head);
    for (const [kind, ...values] of records) this[`read_${kind}`](...values);
    this.start ??= this.end = 0;
    for (const mark of this.#marks) {
      const last = Math.min(mark.until, this.end) / SPAN;
      for (let span = Math.floor(mark.time / SPAN); span <= last; span++) entry(this.#spans, span, () => []).push(mark);
    }
  }

  #site(name) {
    return entry(this.sites, name, () => new Site());
  }

  read_step(time) {
    this.start ??= time;
    this.end = time;
  }

  read_map(site, [origin, cell, size], runs) {
    this.#site(site).map = { origin, cell, size, runs };
  }

  read_cell(site, at, letter) {
    this.#site(site).cells.push({ time: this.end, at, letter });
  }

  read_look(index, changes) {
    const unit = entry(this.units, index, () => new Unit());
    const look = { ...unit.looks.at(-1), ...changes, time: this.end };
    // A unit that was already there may only have been hurt, and must not walk its leg again.
    look.setOffAt = changes.way ? this.end : look.setOffAt;
    unit.looks.push(look);
    this.#byLabel.set(look.label, unit);
    this.factions.add(look.faction);
    if (look.site !== null) this.#site(look.site).include(look.way[0]);
  }

  read_gone(index) {
    this.units.get(index).goneAt = this.end;
  }

  read_decision(index, text) {
    this.units.get(index)?.decisions.push({ time: this.end, text });
  }

  /** It is a line of the trace. */
  read_event(event) {
    const [unit, time] = [this.#byLabel.get(event.unit), this.end];
    const isField = event.event === "field_changed";
    const key = JSON.stringify(isField ? [event.unit, event.effect, event.area] : event.unit);
    if (event.event === "interrupted" || (isField && event.until === null)) {
      const ended = this.#open.get(key);
      if (ended) ended.until = Math.min(ended.until, time);
      return;
    }
    const other = this.#byLabel.get(event.caller ?? event.target ?? event.by);
    const until = event.until ?? event.lands_at ?? time + FLASH;
    const mark = { event, unit, other, time, until, site: unit?.looks.at(-1).site ?? "main" };
    this.#marks.push(mark);
    if (isField || event.event === "winding_up") this.#open.set(key, mark);
  }

  marksAt(time) {
    return (this.#spans.get(Math.floor(time / SPAN)) ?? []).filter((mark) => mark.time <= time + 1e-6 && time < mark.until);
  }

  /** A unit takes one step to walk its leg, at an even pace. */
  placeOf({ way, setOffAt }, time) {
    const lengths = way.slice(1).map(([x, y], index) => Math.hypot(x - way[index][0], y - way[index][1]));
    let left = (Math.max(0, time - setOffAt) / this.step) * lengths.reduce((sum, length) => sum + length, 0);
    for (const [index, length] of lengths.entries()) {
      if (left < length) return way[index].map((from, axis) => from + ((way[index + 1][axis] - from) * left) / length);
      left -= length;
    }
    return way.at(-1);
  }

  /** The units that are in a site at a time, each with its look and its place. */
  figuresAt(time, site) {
    const figures = new Map();
    for (const unit of this.units.values()) {
      const look = unit.lookAt(time);
      if (look?.site === site) figures.set(unit, { look, at: this.placeOf(look, time) });
    }
    return figures;
  }
}
