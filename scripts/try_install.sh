#!/usr/bin/env bash
# Installs Parlour into a clean environment outside the checkout, and tries it there.
# Usage: scripts/try_install.sh wheel|git|newest|lowest [PYTHON]
# `wheel` and `git` take the pins of constraints.txt. `newest` and `lowest` take the ends of pyproject.toml's ranges,
# with the uv that `make lint` installs (or $UV), and also run some tests of each dependency's use.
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

pip=(venv/bin/python -m pip --quiet --disable-pip-version-check)
uv=("${UV:-$checkout/.venv/bin/uv}" --quiet)
case "${1:-}" in
  wheel)
    "${2:-python3}" -m venv venv
    "${pip[@]}" wheel --no-deps --wheel-dir . "$checkout"
    "${pip[@]}" install --constraint "$checkout/constraints.txt" parlour-*.whl
    ;;
  git)
    "${2:-python3}" -m venv venv
    "${pip[@]}" install --constraint "$checkout/constraints.txt" "git+file://$checkout"
    ;;
  newest | lowest)
    resolution=$([ "$1" = newest ] && echo highest || echo lowest-direct)
    "${2:-python3}" -m venv --without-pip venv
    "${uv[@]}" build --python venv --wheel --out-dir . "$checkout"
    # pyproject.toml is named too, so that its dependencies count as direct ones.
    "${uv[@]}" pip install --python venv --resolution "$resolution" -r "$checkout/pyproject.toml" parlour-*.whl
    ;;
  *)
    echo "Usage: $0 wheel|git|newest|lowest [PYTHON]" >&2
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
fi
echo "Installed ($1) on $(venv/bin/python --version): demo and serve work."
