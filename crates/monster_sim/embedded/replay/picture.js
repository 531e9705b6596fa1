// Draws one moment of one site. The fight's y runs up the screen.

const GROUND = { ".": "#23272f", "#": "#5b6270", "~": "#24486e", "%": "#454050", _: "#060608" };
const SIDES = ["#f0705f", "#5fb0f5", "#72cf7e", "#d58cf0", "#e8c35a", "#58d3c8", "#f291b8", "#b9b39c"];
const CALL = "#ffe066";
/** With more units in view than this, only the picked one has its label. */
const MOST_LABELS = 40;
const MOST_PIXELS_A_UNIT = 400;

class Picture {
  zoom = 1;
  /** How far the view has been dragged, in the fight's units. */
  shift = [0, 0];
  figures = new Map();
  #ground = {};

  constructor(canvas, fight) {
    Object.assign(this, { canvas, fight, pen: canvas.getContext("2d") });
    const order = [...new Set(["monsters", "heroes", ...fight.factions])];
    this.colours = new Map(order.map((faction, index) => [faction, SIDES[index % SIDES.length]]));
  }

  toScreen([x, y]) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 - (y - this.centre[1]) * this.scale];
  }

  #radius(look) {
    return Math.max(3, look.radius * this.scale);
  }

    toFight([x, y]) {
    return [this.centre[0] + (x - this.width / 2) / this.scale, this.centre[1] - (y - this.height / 2) / this.scale];
  }

  /** In the order in which they are drawn: the dead, and then the living. */
  #stacked() {
    return [...this.figures].sort(([, one], [, other]) => other.look.dead - one.look.dead);
  }

  /** The units at a point of the screen, from the top down; or else the nearest, if that is near. */
  unitsAt(x, y) {
    const gapOf = ({ look, at }) => Math.hypot(...this.toScreen(at).map((part, axis) => part - [x, y][axis])) - this.#radius(look);
    const near = this.#stacked().reverse().map(([unit, figure]) => ({ unit, gap: gapOf(figure) })).filter(({ gap }) => gap < 12);
    const under = near.filter(({ gap }) => gap <= 0);
    return (under.length ? under : near.sort((one, other) => one.gap - other.gap).slice(0, 1)).map(({ unit }) => unit);
  }

  #isInView({ at }) {
    const [x, y] = this.toScreen(at);
    return x > 0 && y > 0 && x < this.width && y < this.height;
  }

/** Shows where the units go, and all of the map unless that is far larger. Zoomed in, it follows the picked unit. */
  #frame({ box, map }, followed) {
    let [left, bottom, right, top] = Number.isFinite(box[0]) ? box.map((edge, side) => edge + (side < 2 ? -4 : 4)) : [0, 0, 1, 1];
    const [wide, high] = map?.size.map((cells) => cells * map.cell) ?? [];
    if (map && (!Number.isFinite(box[0]) || Math.max(wide, high) < 3 * Math.max(right - left, top - bottom))) {
      [left, bottom, right, top] = [map.origin[0] - 1, map.origin[1] - 1, map.origin[0] + wide + 1, map.origin[1] + high + 1];
    }
    const fit = Math.max(1e-9, Math.min(this.width / (right - left), this.height / (top - bottom)));
    this.zoom = Math.max(0.25, Math.min(this.zoom, MOST_PIXELS_A_UNIT / fit));
    this.scale = fit * this.zoom;
    const middle = this.zoom > 1 && followed ? followed.at : [(left + right) / 2, (bottom + top) / 2];
    this.centre = middle.map((value, axis) => value + this.shift[axis]);
  }

  draw(time, siteName, picked) {
    const { canvas, fight, pen } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    const site = fight.sites.get(siteName) ?? new Site();
    this.figures = fight.figuresAt(time, siteName);
    this.#frame(site, this.figures.get(picked));
    this.#drawGround(site, time);

    const marks = fight.marksAt(time).filter((mark) => mark.site === siteName);
    const figures = this.#stacked().sort(([one], [other]) => (one === picked) - (other === picked));
    marks.forEach((mark) => this.#drawUnder(mark, time));
    for (const [unit, { look, at }] of figures) {
      const colour = this.colours.get(look.faction);
      look.auras.forEach((aura) => this.#area({ ...aura, at }, colour, 0.06));
      const target = this.figures.get(fight.units.get(look.target));
      if (target) this.#line(at, target.at, colour, unit === picked ? 1 : 0.45);
    }
    figures.forEach(([unit, figure]) => this.#drawBody(figure, unit === picked));
    const inView = figures.filter(([, figure]) => this.#isInView(figure));
    this.#drawLabels(inView, picked);
    const rows = new Map();
    if (inView.length <= 4 * MOST_LABELS) marks.forEach((mark) => this.#drawOver(mark, time, rows));
    const state = site.stateAt(time);
    if (state !== "running") this.#text(`This site is ${state}.`, [this.width / 2, 22], CALL);
  }

  /** The map is kept as a picture with a pixel for each cell. */
  #drawGround(site, time) {
    const { pen } = this;
    if (!site.map) {
      pen.fillStyle = GROUND["."];
      return pen.fillRect(0, 0, this.width, this.height);
    }
    const { origin, cell, size: [wide, high], runs } = site.map;
    const changes = countUpTo(site.cells, time);
    if (this.#ground.site !== site || this.#ground.changes > changes) {
      this.#ground = { site, changes: 0, brush: new OffscreenCanvas(wide, high).getContext("2d") };
      const pixels = new ImageData(wide, high);
      const words = new Uint32Array(pixels.data.buffer);
      const wordOf = (hex) => new Uint32Array(Uint8Array.from(`${hex}ff`.match(/\w\w/g), (it) => parseInt(it, 16)).buffer)[0];
      const colours = new Map(Object.entries(GROUND).map(([letter, hex]) => [letter, wordOf(hex)]));
      let next = 0;
      for (const [, count, letter] of runs.matchAll(/(\d+)(\D)/g)) words.fill(colours.get(letter), next, (next += Number(count)));
      this.#ground.brush.putImageData(pixels, 0, 0);
    }
    const { brush } = this.#ground;
    for (const { at, letter } of site.cells.slice(this.#ground.changes, changes)) {
      brush.fillStyle = GROUND[letter];
      brush.fillRect(at[0], high - 1 - at[1], 1, 1);
    }
    this.#ground.changes = changes;
    pen.imageSmoothingEnabled = false;
    const corner = this.toScreen([origin[0], origin[1] + high * cell]);
    pen.drawImage(brush.canvas, ...corner, wide * cell * this.scale, high * cell * this.scale);
  }

  #stroke(path, colour, alpha, lineWidth = 1.5) {
    Object.assign(this.pen, { strokeStyle: colour, globalAlpha: alpha, lineWidth }).stroke(path);
    this.pen.globalAlpha = 1;
  }

  #fill(path, colour, alpha) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha }).fill(path, "evenodd");
    this.pen.globalAlpha = 1;
  }

  #circle(at, radius) {
    const path = new Path2D();
    path.arc(...this.toScreen(at), radius, 0, 2 * Math.PI);
    return path;
  }

  #line(from, to, colour, alpha, width) {
    this.#stroke(new Path2D(`M${this.toScreen(from)}L${this.toScreen(to)}`), colour, alpha, width);
  }

  #text(text, [x, y], colour, alpha = 1) {
    Object.assign(this.pen, { fillStyle: colour, strokeStyle: "#0b0c0f", lineWidth: 3, globalAlpha: alpha });
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
    this.pen.globalAlpha = 1;
  }

  /** An area as the trace has it. */
  #area({ shape, at, direction = [1, 0], radius, inner, angle, length, width }, colour, alpha) {
    const own = new Path2D();
    if (shape === "line") {
      own.rect(0, -width / 2, length, width);
    } else if (shape === "cone") {
      own.moveTo(0, 0);
      own.arc(0, 0, radius, (-angle / 360) * Math.PI, (angle / 360) * Math.PI);
      own.closePath();
    } else {
      for (const edge of shape === "ring" ? [radius, inner] : [radius]) {
        own.moveTo(edge, 0);
        own.arc(0, 0, edge, 0, 2 * Math.PI);
      }
    }
    const [path, [x, y]] = [new Path2D(), direction.map((part) => part * this.scale)];
    path.addPath(own, new DOMMatrix([x, -y, -y, -x, ...this.toScreen(at)]));
    this.#fill(path, colour, alpha);
    this.#stroke(path, colour, Math.min(1, 4 * alpha));
  }

  #drawUnder({ event, unit, other, time: began, until }, time) {
    const age = Math.max(0, time - began) / (until - began);
    const [figure, second] = [unit, other].map((it) => this.figures.get(it));
    if (event.event === "field_changed") this.#area(event.area, "#b07cff", 0.22);
    if (event.event === "winding_up") this.#area(event.area, "#ff9a3c", 0.1 + 0.25 * age);
    if (event.event === "skill_used" && event.area) this.#area(event.area, "#fff1d6", 0.3 * (1 - age) ** 2);
    if (event.event === "called" && figure) {
      this.#stroke(this.#circle(figure.at, this.#radius(figure.look) + 6 + 40 * age), CALL, 1 - age, 2.5);
    }
    if (event.event === "answered" && figure && second) this.#line(figure.at, second.at, CALL, 1 - age, 2.5);
  }

  #drawBody({ look, at }, isPicked) {
    const radius = this.#radius(look);
    this.#fill(this.#circle(at, radius), look.dead ? "#777" : this.colours.get(look.faction), look.dead ? 0.4 : 1);
    if (!look.dead) this.#stroke(this.#circle(at, radius), "#0b0c0f", 1, 1);
    if (isPicked) this.#stroke(this.#circle(at, radius + 3), "#fff", 1, 2);
    if (!look.dead && (look.combat || look.hp < look.hp_max)) {
      const [[x, y], half] = [this.toScreen(at), Math.max(radius, Math.min(10, 3 * radius))];
      const share = look.hp / look.hp_max;
      for (const [colour, part] of [["#0b0c0f", 1], [share > 0.3 ? "#6fd67c" : "#ffb02e", share]]) {
        this.pen.fillStyle = colour;
        this.pen.fillRect(x - half, y - radius - 8, 2 * half * part, 4);
      }
    }
  }

  /** The picked unit's comes first, and one that would cover another is left out. */
  #drawLabels(figures, picked) {
    const living = figures.filter(([unit, { look }]) => !look.dead && unit !== picked);
    const labelled = [...figures.filter(([unit]) => unit === picked), ...(living.length > MOST_LABELS ? [] : living)];
    const taken = [];
    for (const [, { look, at }] of labelled) {
      const text = look.cast ? `${look.label}: ${look.cast}…` : look.label;
      const [[x, middle], half] = [this.toScreen(at), this.pen.measureText(text).width / 2];
      const y = middle + this.#radius(look) + 15;
      if (taken.some((it) => Math.abs(it.x - x) < it.half + half + 3 && Math.abs(it.y - y) < 13)) continue;
      taken.push({ x, y, half });
      this.#text(text, [x, y], look.cast ? "#ffbd7a" : "#d5d9e0");
    }
  }

  /** Numbers and names of skills rise from a unit, at most three of one step. */
  #drawOver({ event, unit, time: began }, time, rows) {
    const [figure, amount] = [this.figures.get(unit), Math.round(event.amount)];
    const [text, colour] = {
      damaged: [amount > 0 ? `−${amount}` : { dodged: "dodged", immune: "immune" }[event.outcome], "#ffd9d4"],
      healed: [`+${amount}`, "#9cf0a6"],
      skill_used: [event.skill, "#ffbd7a"],
    }[event.event] ?? [];
    if (!figure || !text) return;
    const earlier = entry(rows, unit, () => []);
    const place = earlier.filter((it) => it === began).length;
    earlier.push(began);
    const [[x, y], age] = [this.toScreen(figure.at), Math.max(0, time - began) / FLASH];
    if (place < 3) this.#text(text, [x, y - this.#radius(figure.look) - 13 - 13 * place - 80 * age], colour, (1 - age) ** 2);
  }
}
