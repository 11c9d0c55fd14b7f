import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

// The files that app/web had in release 1.0, of which the games' are now in their own folders. They are neither linted
// nor type-checked. They are named one by one, so that a new file beside them is.
const UNLINTED = [
  "app/web/js/{api,countdown,dom,icons,main,overlays,places,seat,text,widgets}.js",
  "app/web/js/games/{generic,index}.js",
  "app/web/js/host/{controls,key,options,people,records,upload}.js",
  "app/web/js/screens/{ending,home,lobby,scores,setup,table}.js",
  "app/games/bowl_memory/web/{bowl-review,drafts,objects,table}.js",
  "app/games/{one_word,suit_quiz}/web/table.js",
];

// What browsers, React Native and Node all have, and then what the SDK looks for before it uses it.
const EVERYWHERE = ["AbortController", "clearInterval", "clearTimeout", "performance", "setInterval", "setTimeout"];
const WHERE_PRESENT = ["Blob", "BroadcastChannel", "TextDecoder", "addEventListener", "crypto", "document"];

export default defineConfig(
  globalIgnores([".venv", "**/build", "**/dist", ...UNLINTED]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["app/**", "examples/**"], languageOptions: { globals: globals.browser } },
  { files: ["bench/**", "scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["clients/javascript/src/**"],
    languageOptions: {
      ecmaVersion: 2022,
      globals: Object.fromEntries([...EVERYWHERE, ...WHERE_PRESENT].map((name) => [name, "readonly"])),
    },
  },
);
