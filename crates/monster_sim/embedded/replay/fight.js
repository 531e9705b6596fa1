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
  /** Its latest cast that has an area, and the hits of the latest step in which it took any. */
  cast;
  hits = [];

  /** Nothing if it is not there at that time. */
  lookAt(time) {
    return time + 1e-6 < this.goneAt ? this.looks[countUpTo(this.looks, time) - 1] : undefined;
  }
}

class Site {
  map;
  cells = [];
  /** When it was loaded, paused, resumed and unloaded. */
  states = [];
  /** The marks of its casts and fields. */
  lasting = [];
  /** The box that holds every place where a unit has stood. */
  box = [Infinity, Infinity, -Infinity, -Infinity];

  stateAt(time) {
    return this.states[countUpTo(this.states, time) - 1]?.state ?? "not loaded";
  }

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
  deaths = [];
  byLabel = new Map();
  #marks = [];
  /** By effect and area, the fields that a later event may end early. */
  #fields = new Map();
  #spans = new Map();

  constructor({ head, records }) {
    Object.assign(this, head);
    for (const [kind, ...values] of records) this[`read_${kind}`](...values);
    this.start ??= this.end = 0;
    for (const mark of this.#marks) {
      if (mark.left) mark.until = this.end + mark.left;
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

  /** A cast or a field stands still with its site, and ends with it. */
  read_site(name, state) {
    const site = this.#site(name);
    site.states.push({ time: this.end, state });
    site.lasting = site.lasting.filter((mark) => mark.left || mark.until >= this.end);
    for (const mark of site.lasting) {
      if (state === "paused") mark.left = Math.max(mark.until - this.end, 1e-3);
      else this.#end(mark, state === "running" ? (mark.left ?? mark.until - this.end) : 0);
    }
  }

  #end(mark, after = 0) {
    if (mark && (mark.left || mark.until > this.end)) Object.assign(mark, { until: this.end + after, left: undefined });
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
    if ("cast" in changes) this.#end(unit.cast);
    this.byLabel.set(look.label, unit);
    this.factions.add(look.faction);
    if (look.site !== null) this.#site(look.site).include(look.way[0]);
  }

  read_gone(index) {
    this.units.get(index).goneAt = this.end;
    this.#end(this.units.get(index).cast);
  }

  read_decision(index, text) {
    this.units.get(index)?.decisions.push({ time: this.end, text });
  }

  /** It is a line of the trace. */
  read_event(event) {
    const [unit, time] = [this.byLabel.get(event.unit), this.end];
        if (event.event === "died") return this.#readDeath(unit, event);
    if (event.event === "damaged" && unit) {
      if (unit.hits[0]?.time !== time) unit.hits = [];
      unit.hits.push({ ...event, time });
    }
    // Whoever laid a field may have gone by the time that it ends.
    const twins = event.event === "field_changed" && entry(this.#fields, JSON.stringify([event.effect, event.area]), () => []);
    if (twins && event.until === null) {
      return this.#end(twins.splice(Math.max(0, twins.findIndex((mark) => mark.unit === unit)), 1)[0]);
    }
    const other = this.byLabel.get(event.caller ?? event.target ?? event.by);
    const until = event.until ?? event.lands_at ?? time + FLASH;
    const mark = { event, unit, other, time, until, site: unit?.looks.at(-1).site ?? "main" };
    this.#marks.push(mark);
    if (twins) twins.push(mark);
    if (event.event === "winding_up" && unit) {
      this.#end(unit.cast);
      unit.cast = mark;
    }
    if (twins || event.event === "winding_up") this.#site(mark.site).lasting.push(mark);
  }

  /** The blow is the killer's hardest of that step. */
  #readDeath(unit, { unit: label, killer }) {
    const hits = (unit?.hits ?? []).filter((hit) => hit.time === this.end && hit.by === killer);
    const blow = hits.reduce((hardest, hit) => (hit.amount > hardest.amount ? hit : hardest), hits[0]);
    const means = blow ? `: ${blow.cause ?? "a hit"} for ${Math.round(blow.amount)}` : "";
    this.deaths.push({ time: this.end, unit, text: `${label} ${killer ? `is killed by ${killer}` : "dies"}${means}` });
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
