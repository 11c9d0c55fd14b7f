#!/usr/bin/env bash
# Installs Parlour into a clean environment outside the checkout, and tries it there.
# Usage: scripts/try_install.sh wheel|sdist|git|newest|lowest [PYTHON]
# `wheel`, `sdist` and `git` take the pins of constraints.txt, and install the example plug-in and both clients too.
# `git` installs the last commit. `newest` and `lowest` take the ends of pyproject.toml's ranges, and also run some
# tests of each dependency's use. Packages are built with the uv that `make lint` installs (or $UV).
set -euo pipefail
TESTS=(
  tests/server/site/test_contract.py::test_the_committed_contract_is_that_of_the_code
  tests/server/site/test_contract.py::test_a_page_on_another_origin_can_call_and_read_errors
  tests/server/packs/test_import.py::test_a_form_is_retried_although_its_boundary_differs
  tests/server/webhooks/test_webhooks.py::test_a_quiz_sends_signed_thin_calls_to_its_own_key_alone
  tests/content/importers/test_tables.py::test_cells_arrive_as_the_teacher_sees_them
  tests/content/importers/test_template.py
  tests/server/lti/test_grades.py::test_each_grade_goes_as_it_is_earned_a_zero_too_and_the_absent_get_none
  tests/server/matches/test_matches.py::test_standings_follow_from_the_exported_games_and_repeat_byte_for_byte
  tests/server/sessions/nodes/test_two_nodes.py::test_a_listener_on_one_node_wakes_for_a_move_on_the_other
  tests/server/kit/test_http.py
)
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
unset "${!PARLOUR_@}" PYTHONPATH PYTHONDONTWRITEBYTECODE

form=${1:-} python=${2:-python3}
uv=("${UV:-$checkout/.venv/bin/uv}" --quiet)

# pip_install ENVIRONMENT [FOLDER]: install the package in that folder of the checkout, in the form that is being tried.
pip_install() {
  local package="git+file://$checkout${2:+#subdirectory=$2}"
  if [ "$form" != git ]; then
    rm -rf dist
    "${uv[@]}" build --python "$1" "--$form" --out-dir dist "$checkout/${2:-}"
    package=$(echo dist/*)
  fi
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check --constraint "$checkout/constraints.txt" "$package"
}

# readme_program FOLDER LANGUAGE: the first program of that client's README, for the server that is being tried.
readme_program() {
  awk -v fence='```' -v language="$2" '$0 == fence language {on = 1; next} on && $0 == fence {exit} on' \
    "$checkout/clients/$1/README.md" | sed "s|http://127.0.0.1:8000|$url|"
}

case "$form" in
  wheel | sdist | git)
    "$python" -m venv venv
    pip_install venv
    pip_install venv examples/lowest-number
    ;;
  newest | lowest)
    resolution=$([ "$form" = newest ] && echo highest || echo lowest-direct)
    "$python" -m venv --without-pip venv
    "${uv[@]}" build --python venv --wheel --out-dir . "$checkout"
    # pyproject.toml is named too, so that its dependencies count as direct ones.
    "${uv[@]}" pip install --python venv --resolution "$resolution" -r "$checkout/pyproject.toml" parlour-*.whl
    ;;
  *)
    echo "Usage: $0 wheel|sdist|git|newest|lowest [PYTHON]" >&2
    exit 2
    ;;
esac

installed=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
git -C "$checkout" ls-files app clients/python/parlour_client | while read -r file; do
  [ -f "$installed/${file#clients/python/}" ] || { echo "$file was not installed"; exit 1; }
done

venv/bin/parlour demo > demo.txt
tail -n 5 demo.txt

venv/bin/parlour serve --port 0 > serve.txt 2> log.txt &
server=$!
until url=$(grep -om1 'http://[0-9.:]*' serve.txt); do
  kill -0 "$server" || { cat log.txt; exit 1; }
  sleep 0.2
done
for path in readyz play play/games/one-word/table.js docs docs/swagger-ui.css openapi.json v1/pictures/cards/oros-1.svg \
  play/sdk/index.js metrics v1/join-codes/HK7M3X/qr.svg 'v1/packs/template?format=xlsx'; do
  curl --silent --show-error --fail --output /dev/null "$url/$path"
done
for language in en es it ro; do
  curl --silent --show-error --fail --output /dev/null "$url/v1/sessions" -d "{\"game\": \"one-word\", \"language\": \"$language\"}"
done

if [ -n "${resolution:-}" ]; then
  # Only now, so that no tool could stand in above for a dependency that is not declared.
  "${uv[@]}" pip install --python venv pytest hypothesis jsonschema-rs
  cp -r "$checkout"/{tests,openapi} .
  venv/bin/python -m pytest -q --import-mode=importlib "${TESTS[@]}"
else
  venv/bin/parlour match lowest-number --url "$url" --games 2 --player random --player random --player random
  curl --silent --show-error --fail --output /dev/null "$url/play/games/lowest-number/table.js"

  "$python" -m venv client
  pip_install client clients/python
  readme_program python python > play.py
  score=$(client/bin/python play.py)
  echo "The Python client's team scored ${score:?}."

  # npm cannot install a folder of a git URL, so there the SDK comes from a clone.
  if [ "$form" = git ]; then
    git clone --quiet "file://$checkout" clone
    sdk=clone/clients/javascript
  else
    sdk=$(npm pack --silent "$checkout/clients/javascript")
  fi
  echo '{"type": "module"}' > package.json
  npm install --silent --install-links --no-audit --no-fund "./$sdk"
  readme_program javascript js > play.js
  score=$(node play.js)
  echo "The JavaScript SDK's team scored ${score:?}."
fi
echo "Installed ($form) on $(venv/bin/python --version): everything works."
