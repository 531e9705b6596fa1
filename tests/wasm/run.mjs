// Runs the golden fights in the wasm file that is named. Bevy imports some of the browser, none of which a fight may call.

import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] = () => {
    throw new Error(`the fight called ${name}`);
  };
}
const bits = new WebAssembly.Instance(module, imports).exports.main(0, 0);
["long", "large", "solid"].forEach((fight, bit) => {
  console.log(`the ${fight} fight has ${(bits >> bit) & 1 ? "ANOTHER" : "the same"} hash`);
});
process.exitCode = bits;
