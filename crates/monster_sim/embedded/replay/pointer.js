// Picking, dragging and zooming in the picture, by mouse or by touch.

/** Where each pointer that is down is, and how far they have moved since the first came down. */
const pointers = new Map();
let dragged = 0;

/** Makes a change, after which what was at one point of the screen is at another. */
function carry(from, to, change) {
  const place = picture.toFight(from);
  change();
  show();
  const now = picture.toFight(to);
  picture.shift = picture.shift.map((part, axis) => part + place[axis] - now[axis]);
  show();
}

/** The middle of the pointers, and how far the first is from it. */
function grip() {
  const all = [...pointers.values()];
  const middle = [0, 1].map((axis) => all.reduce((sum, at) => sum + at[axis], 0) / all.length);
  return { middle, spread: Math.hypot(all[0][0] - middle[0], all[0][1] - middle[1]) || 1 };
}

$("picture").onpointerdown = ({ target, pointerId, offsetX, offsetY }) => {
  dragged = pointers.size ? Infinity : 0;
  pointers.set(pointerId, [offsetX, offsetY]);
  target.setPointerCapture(pointerId);
};

$("picture").onlostpointercapture = $("picture").onpointerup = ({ pointerId }) => pointers.delete(pointerId);

$("picture").onpointermove = ({ pointerId, offsetX, offsetY }) => {
  if (!pointers.has(pointerId)) return;
  const [[x, y], before] = [pointers.get(pointerId), grip()];
  dragged = Math.max(dragged, Math.hypot(offsetX - x, offsetY - y));
  if (dragged < 5) return;
  pointers.set(pointerId, [offsetX, offsetY]);
  const after = grip();
  carry(before.middle, after.middle, () => (picture.zoom *= after.spread / before.spread));
};

// Another click on a heap picks the next one down. The view stays where it is.
$("picture").onclick = ({ offsetX, offsetY }) => {
  if (dragged >= 5) return;
  const heap = picture.unitsAt(offsetX, offsetY);
  carry([0, 0], [0, 0], () => (view.picked = heap[(heap.indexOf(view.picked) + 1) % heap.length]));
};

$("picture").onwheel = (event) => {
  event.preventDefault();
  const at = [event.offsetX, event.offsetY];
  carry(at, at, () => (picture.zoom *= 1.2 ** -Math.sign(event.deltaY)));
};
