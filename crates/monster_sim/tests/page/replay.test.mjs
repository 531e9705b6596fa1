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
function onPage(name, viewport, body) {
  test(name, async () => {
    const [scenario, file] = ["s.ron", "s.html"].map((it) => join(folder, it));
    writeFileSync(scenario, CHASE);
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
  await page.locator("#decisions .later button").last().click();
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
