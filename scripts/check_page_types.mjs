// Type-check the pages' JavaScript, as `make lint` does. The SDK has stricter settings, in its own tsconfig.json.
// tsc alone would also report on each file that these import, and those that ESLint leaves out are left out here too.

import { ESLint } from "eslint";
import ts from "typescript";

const SETTINGS = {
  include: ["app/web", "app/games/*/web", "examples/front-end", "examples/*/*/web"],
  compilerOptions: {
    checkJs: true,
    noEmit: true,
    target: "ES2022",
    module: "ES2022",
    moduleResolution: "bundler",
    types: [],
    // A game's folder is served at /play/games/ID/, so its `../../js/` is in app/web.
    rootDirs: ["app/web", "app/games", "examples/lowest-number"],
    paths: { "parlour-client": ["./clients/javascript/index.d.ts"] },
  },
};

const { fileNames, options, errors } = ts.parseJsonConfigFileContent(SETTINGS, ts.sys, process.cwd());
const host = ts.createCompilerHost(options);
// The server gives /play the SDK at sdk/, which is no folder on the disk.
host.resolveModuleNameLiterals = (imports, importer) =>
  imports.map(({ text }) => {
    const name = text.endsWith("../sdk/index.js") ? "parlour-client" : text;
    return ts.resolveModuleName(name, importer, options, host);
  });
const program = ts.createProgram(fileNames, options, host);

const eslint = new ESLint();
for (const name of fileNames) {
  if (await eslint.isPathIgnored(name)) continue;
  errors.push(...ts.getPreEmitDiagnostics(program, program.getSourceFile(name)));
}
process.stdout.write(ts.formatDiagnostics(errors, host));
process.exitCode = errors.length > 0 ? 1 : 0;
