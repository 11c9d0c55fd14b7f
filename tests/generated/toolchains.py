"""Generate each client, and compile a program of programs/ with it. Each builder returns the program's command.

`make clients` installs the tools in build/clients. Every program takes `read FILE`, and some take `play URL`.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.paths import ROOT

TOOLS = ROOT / "build" / "clients"
PROGRAMS = Path(__file__).parent / "programs"
CONTRACT = "./openapi/openapi.json"  # without the dot, hey-api takes it for a project in its registry
SETTINGS = "openapi/generators"
NODE_BIN = TOOLS / "node_modules" / ".bin"
PYTHON = TOOLS / "venv" / "bin" / "python"
GSON = os.environ.get("GSON_JAR", "/usr/share/java/gson.jar")
_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")  # these runs are too short to repay the optimising compiler
_VARIABLES = {
    "PATH": os.pathsep.join([str(PYTHON.parent), os.environ["PATH"], str(TOOLS / "conda" / "bin")]),
    "CONDA_PREFIX": str(TOOLS / "conda"),  # where kotlinc looks for itself
    "REDOCLY_TELEMETRY": "off",
    "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true",
    "DASH__SUPPRESS_ANALYTICS": "true",
}


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=os.environ | _VARIABLES, timeout=900)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


def _jar():
    """The generator. It holds Jackson and its module for times too, which the Java client needs."""
    return next(TOOLS.glob("venv/lib/*/site-packages/openapi_generator_cli/*.jar"))


def _empty_folder(name):
    folder = TOOLS / "generated" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _generate(name):
    folder = _empty_folder(name)
    settings = ("-i", CONTRACT, "-c", f"{SETTINGS}/{name}.yaml", "-o", folder)
    code_only = "--global-property=apiDocs=false,apiTests=false,modelDocs=false,modelTests=false"
    run("java", *_JVM, "-Dlog.level=error", "-jar", _jar(), "generate", *settings, code_only)
    return folder


def _compile_typescript(folder, program):
    shutil.copy(PROGRAMS / program, folder / "program.ts")
    (folder / "tsconfig.json").write_text('{"extends": "../../tsconfig.json", "include": ["**/*.ts"]}')
    run(NODE_BIN / "tsc", "--project", folder)
    return "node", folder / "program.js"


def typescript_fetch():
    return _compile_typescript(_generate("typescript-fetch"), "typescript_fetch.ts")


def hey_api():
    folder = _empty_folder("hey-api")
    run(NODE_BIN / "openapi-ts", "--no-log-file", "-f", f"{SETTINGS}/hey-api.mjs", "-i", CONTRACT, "-o", folder)
    return _compile_typescript(folder, "hey_api.ts")


def java():
    folder = _generate("java")
    sources = [*folder.glob("src/main/**/*.java"), *PROGRAMS.glob("*.java")]
    run("javac", *(f"-J{flag}" for flag in _JVM), "-proc:none", "-cp", _jar(), "-d", folder / "classes", *sources)
    return "java", *_JVM, "-cp", f"{folder / 'classes'}{os.pathsep}{_jar()}", "Program"


def python():
    return PYTHON, shutil.copy(PROGRAMS / "openapi_generator.py", _generate("python") / "program.py")


def openapi_python_client():
    folder = _empty_folder("openapi-python-client")
    settings = ("--path", CONTRACT, "--meta", "none", "--output-path", folder / "parlour_api")
    run("openapi-python-client", "generate", *settings)
    return PYTHON, shutil.copy(PROGRAMS / "python_client.py", folder / "program.py")


def kotlin():
    """The models and their serializer. The routes need OkHttp 4, which Debian lacks."""
    folder = _generate("kotlin")
    package = folder / "src/main/kotlin/parlour"
    sources = [
        package / "models",
        package / "infrastructure/Serializer.kt",
        *package.glob("infrastructure/*Adapter.kt"),
    ]
    run(
        "kotlinc", "-J-Xmx2g", "-cp", GSON, "-include-runtime", "-d", folder / "all.jar", *sources, PROGRAMS / "Read.kt"
    )
    return "java", *_JVM, "-cp", f"{folder / 'all.jar'}{os.pathsep}{GSON}", "ReadKt"


def dart():
    """The models. The routes need packages of pub.dev. Dart has no reflection, so the decoders are listed for it."""
    library = _generate("dart") / "lib"
    models = sorted(library.glob("model/*.dart"))
    classes = [re.search(r"^(?:abstract )?class (\w+)", model.read_text(), re.MULTILINE)[1] for model in models]
    parts = "".join(f"part 'model/{model.name}';\n" for model in models)
    decoders = "".join(f"  '{name.removeprefix('Model')}': {name}.fromJson,\n" for name in classes)
    program = (PROGRAMS / "read.dart").read_text().replace("// MODELS\n", parts).replace("  // DECODERS\n", decoders)
    (library / "program.dart").write_text(program)
    run("dart", "compile", "kernel", library / "program.dart")
    return "dart", "--enable-asserts", library / "program.dill"
