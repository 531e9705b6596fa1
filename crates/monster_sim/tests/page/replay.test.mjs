// Drives the replay page in Chromium. It needs `playwright-core` on NODE_PATH; MONSTER_SIM and CHROMIUM name the programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const folder = mkdtempSync(join(tmpdir(), "replay-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const NASTY = "</script><img src=x onerror=alert(1)><!--";
const CHASE = `(
  duration: 12,
  map: Rows(["..........", "....#.....", "....#.....", ".........."]),
  skills: [(name: "${NASTY}", range: 2, cast_time: 1, cooldown: 3, area: (radius: 2), aim: Ground, effects: Damage(5))],
  monsters: [(id: 1, name: "${NASTY}", move_speed: 2, skills: ["${NASTY}"])],
  sites: [(name: "cellar", map: Rows(["....", "...."]))],
  spawns: [(label: "wolf", monster: 1, at: (1.5, 1.5))],
  players: [(label: "${NASTY}", at: (8.5, 1.5), attrs: {"hp_max": 1000})],
  script: [
    (time: 0, action: SetTarget(unit: "wolf", target: "${NASTY}")),
    (time: 8, action: SetCell(cell: (0, 0), to: Wall)),
    (time: 10, action: Teleport(unit: "${NASTY}", to: (1.5, 0.5), site: "cellar")),
  ],
)`;

/** Runs a test on the page of that fight, which may neither fail nor ask for anything. */
function onPage(name, viewport, body, fight = CHASE) {
  test(name, async () => {
    const [scenario, file] = ["s.ron", "s.html"].map((it) => join(folder, it));
    writeFileSync(scenario, fight);
    execFileSync(process.env.MONSTER_SIM, ["run", scenario, "--html", file]);
    const [page, faults] = [await browser.newPage({ viewport, offline: true }), []];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

test("the boss fight's page is under 1 MB", () => {
  const scenario = fileURLToPath(new URL("../../../../assets/scenarios/boss.ron", import.meta.url));
  execFileSync(process.env.MONSTER_SIM, ["run", scenario, "--html", join(folder, "boss.html")]);
  assert.ok(statSync(join(folder, "boss.html")).size < 1e6);
});

const WIDE = { width: 1200, height: 700 };
const clock = async (page) => parseFloat(await page.textContent("#clock"));
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
/** The colour that is drawn at a place of the fight. */
const colourAt = (page, at) =>
  page.evaluate((at) => [...picture.pen.getImageData(...picture.toScreen(at), 1, 1).data].join(), at);
const seek = (page, time) => page.locator("#time").fill(String(time));

onPage("it plays, steps and picks by keyboard alone", WIDE, async (page) => {
  await press(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal(await clock(page), 1);
  await press(page, "n");
  assert.match(await page.textContent("#facts"), /health 100 of 100/);
  await press(page, "f", "f", "f", " ");
  assert.equal(await page.inputValue("#speed"), "16");
  await page.getByText("12.0 of 12 s").waitFor();
  assert.equal(await page.textContent("#play"), "Play");
  await press(page, "Home");
  assert.equal(await clock(page), 0);
});

onPage("a click on a unit lists its decisions, and a click on one goes to it", WIDE, async (page) => {
  const [x, y] = await page.evaluate(() => picture.toScreen([1.5, 1.5]));
  await page.click("#picture", { position: { x, y } });
  assert.match(await page.textContent("#decisions"), /because the script said so/);
  await page.locator("#decisions .later").last().click();
  assert.ok((await clock(page)) >= 10);
});

onPage("units glide between steps, and never through the wall", WIDE, async (page) => {
  const places = await page.evaluate(() => {
    const wolf = fight.units.get(0);
    return Array.from({ length: 61 }, (_, index) => fight.placeOf(wolf.lookAt(index / 20), index / 20));
  });
  places.slice(1).forEach(([x, y], index) => {
    const stride = Math.hypot(x - places[index][0], y - places[index][1]);
    assert.ok(stride < 0.12 && !(x > 4 && x < 5 && y > 1 && y < 3), `${x}, ${y}`);
  });
  assert.ok(places.at(-1)[0] > 5);
});

onPage("the map changes with the time, and follows the picked unit to its site", WIDE, async (page) => {
  const [wall, floor] = [await colourAt(page, [4.5, 2.5]), await colourAt(page, [0.5, 0.5])];
  assert.notEqual(wall, floor);
  await seek(page, 9);
  assert.equal(await colourAt(page, [0.5, 0.5]), wall);
  await seek(page, 0);
  assert.equal(await colourAt(page, [0.5, 0.5]), floor);
  await page.selectOption("#unit", { label: NASTY });
  await seek(page, 11);
  assert.equal(await page.inputValue("#site"), "cellar");
});

onPage("names stay text, and a narrow window shows everything", { width: 320, height: 640 }, async (page) => {
  await seek(page, 7);
  await page.selectOption("#unit", { label: "wolf" });
  assert.ok((await page.textContent("#facts")).includes(NASTY));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  assert.ok((await page.locator("#picture").boundingBox()).height > 200);
});

const MELEE = `(
  duration: 300,
  effects: [(name: "mire", slow: 0.5)],
  skills: [(name: "quake", range: 9, cast_time: 3, aim: Ground, area: (radius: 1), effects: Damage(500)),
    (name: "bog", range: 9, effects: Field(effect: "mire", radius: 1, duration: 3))],
  monsters: [(id: 1, name: "post", move_speed: 0, aggressive: false, attack: Never, rules: [(during: Always, list: (do: Emit("x")))])],
  spawns: [(label: "low", monster: 1, at: (0, 0)), (label: "top", monster: 1, at: (0.1, 0)), (label: "far", monster: 1, at: (6, 0))],
  players: [(label: "mage", at: (3, 4)), (label: "witch", at: (5, 4))],
  script: [
    (time: 1, action: Cast(unit: "mage", skill: "quake", at: (6, 0))), (time: 1, action: Cast(unit: "mage", skill: "bog", at: (3, 0))),
    (time: 2, action: PauseSite(site: "main")), (time: 10, action: ResumeSite(site: "main")),
    (time: 20, action: Cast(unit: "witch", skill: "quake", at: (3, 0))), (time: 21, action: Despawn(unit: "witch")),
  ],
)`;
const onScreen = async (page, at) => {
  const [x, y] = await page.evaluate((at) => picture.toScreen(at), at);
  return { x, y };
};
const picked = (page) => page.inputValue("#unit");

onPage("a click picks the unit on top, and then the next, and never moves the view", WIDE, async (page) => {
  const position = await onScreen(page, [0.05, 0]);
  await page.hover("#picture", { position });
  for (let notch = 0; notch < 3; notch++) await page.mouse.wheel(0, -100);
  await page.waitForFunction(() => picture.zoom > 1.7);
  for (const label of ["top", "low", "top"]) {
    await page.click("#picture", { position });
    assert.equal(await picked(page), label);
  }
  await page.click("#picture", { position: { x: 5, y: 5 } });
  const now = await onScreen(page, [0.05, 0]);
  assert.ok(Math.hypot(now.x - position.x, now.y - position.y) < 2);
}, MELEE);

onPage("the keys work after a click on any control", WIDE, async (page) => {
  await press(page, "n");
  for (const control of ["#zoom-in", "#decisions li", "#deaths li", "#time"]) {
    await page.locator(control).first().click();
    await press(page, "Home", "ArrowRight");
    assert.equal(await clock(page), 0.5);
    await press(page, " ");
    assert.equal(await page.textContent("#play"), "Pause");
    await press(page, " ");
  }
  await page.focus("#speed");
  await press(page, "Home", "ArrowRight");
  assert.deepEqual([await clock(page), await page.inputValue("#speed")], [0.5, "1"]);
}, MELEE);

onPage("deaths are listed with the blow, and the address keeps the moment", WIDE, async (page) => {
  assert.match(await page.textContent("#deaths"), /^12 sfar is killed by mage: quake for 500$/);
  assert.equal(await page.locator("#death-marks i").count(), 1);
  await page.click("#deaths li");
  await page.reload();
  assert.deepEqual([await clock(page), await picked(page)], [12, "far"]);
}, MELEE);

onPage("a cast shows for as long as it holds", WIDE, async (page) => {
  const casts = (time) => page.evaluate((time) => fight.marksAt(time).filter((it) => it.event.event === "winding_up").length, time);
  assert.deepEqual(await Promise.all([1.5, 9, 11.5, 12.5, 20.5, 21.5].map(casts)), [1, 1, 1, 0, 1, 0]);
  assert.equal(await page.evaluate(() => fight.sites.get("main").stateAt(5)), "paused");
}, MELEE);

onPage("a long list is whole, stays put, and takes the arrows", WIDE, async (page) => {
  await page.selectOption("#unit", { label: "low" });
  const items = page.locator("#decisions li");
  assert.ok((await items.count()) > 500);
  await items.nth(300).scrollIntoViewIfNeeded();
  const box = await items.nth(300).boundingBox();
  await items.nth(300).dblclick();
  assert.deepEqual(await items.nth(300).boundingBox(), box);
  await press(page, "ArrowDown", "ArrowDown", "ArrowUp");
  assert.equal(await items.nth(301).getAttribute("class"), "chosen");
}, MELEE);

onPage("at 390 px the picture stays beside the list", { width: 390, height: 780 }, async (page) => {
  await page.selectOption("#unit", { label: "low" });
  await page.click("#deaths li");
  assert.ok((await page.locator("#picture").boundingBox()).y >= 0);
  for (const control of ["#play", "#time", "#zoom-in"]) assert.ok((await page.locator(control).boundingBox()).height >= 36);
}, MELEE);

onPage("two fingers zoom", { width: 390, height: 780 }, async (page) => {
  const browserTools = await page.context().newCDPSession(page);
  for (const [type, half] of [["touchStart", 30], ["touchMove", 60], ["touchMove", 90]]) {
    await browserTools.send("Input.dispatchTouchEvent", { type, touchPoints: [-half, half].map((x, id) => ({ x: 195 + x, y: 200, id })) });
  }
  await page.waitForFunction(() => Math.abs(picture.zoom - 3) < 0.1, null, { timeout: 5000 });
}, MELEE);
