// A list of moments, such as decisions or deaths. Text from the fight is only ever set as text.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** It is one stop for the Tab key, and the up and down arrows go through it. */
class MomentList {
  #moments = [];
  #items = [];
  /** How many lie in the past, and which was chosen last. */
  #past = 0;
  #chosen;

  constructor(list, onChoice) {
    Object.assign(this, { list, onChoice });
    list.onkeydown = (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by || !this.#moments.length) return;
      event.preventDefault();
      const index = Math.max(0, Math.min((this.#chosen ?? this.#past - 1) + by, this.#moments.length - 1));
      this.#choose(index);
      this.#items[index].scrollIntoView({ block: "nearest" });
    };
  }

  #choose(index) {
    this.#items[this.#chosen]?.classList.remove("chosen");
    this.#items[index].classList.add("chosen");
    this.#chosen = index;
    this.onChoice(this.#moments[index]);
  }

  /** It scrolls only if the present has gone out of view, and not by a choice from it. */
  show(moments, time) {
    const isNew = moments !== this.#moments;
    if (isNew) {
      const item = ({ time, text }, index) =>
        element("li", { className: "later", onclick: () => this.#choose(index) }, element("time", {}, `${time} s`), element("span", {}, text));
      [this.#moments, this.#items, this.#past, this.#chosen] = [moments, moments.map(item), 0, undefined];
      this.list.replaceChildren();
      this.#items.forEach((it) => this.list.append(it));
      this.list.tabIndex = moments.length ? 0 : -1;
    }
    if (moments[this.#chosen]?.time !== time) {
      this.#items[this.#chosen]?.classList.remove("chosen");
      this.#chosen = undefined;
    }
    const [before, past] = [this.#past, countUpTo(moments, time)];
    this.#items.slice(Math.min(before, past), Math.max(before, past)).forEach((it) => it.classList.toggle("later", past < before));
    this.#past = past;
    if (this.#chosen !== undefined || (past === before && !isNew)) return;
    const { offsetTop = 0, offsetHeight = 0 } = this.#items[past - 1] ?? {};
    const { scrollTop, clientHeight } = this.list;
    if (offsetTop < scrollTop || offsetTop + offsetHeight > scrollTop + clientHeight) this.list.scrollTop = offsetTop - clientHeight / 2;
  }
}
