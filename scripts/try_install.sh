#!/usr/bin/env bash
# Installs Parlour into a clean environment outside the checkout, and tries it there.
# Usage: scripts/try_install.sh wheel|git [PYTHON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
unset "${!PARLOUR_@}"

"${2:-python3}" -m venv venv
pip=(venv/bin/python -m pip --quiet --disable-pip-version-check)
if [ "$1" = wheel ]; then
  "${pip[@]}" wheel --no-deps --wheel-dir . "$checkout"
  package=$(echo parlour-*.whl)
else
  package="git+file://$checkout"
fi
"${pip[@]}" install --constraint "$checkout/constraints.txt" "$package"

installed=$(venv/bin/python -c 'import app; print(app.__path__[0])')
git -C "$checkout" ls-files app | while read -r file; do
  [ -f "$installed/${file#app/}" ] || { echo "$file was not installed"; exit 1; }
done

venv/bin/parlour demo > demo.txt
tail -n 5 demo.txt

venv/bin/parlour serve --port 0 > serve.txt 2> log.txt &
server=$!
until url=$(grep -om1 'http://[0-9.:]*' serve.txt); do
  kill -0 "$server" || { cat log.txt; exit 1; }
  sleep 0.2
done
for path in readyz play docs docs/swagger-ui.css openapi.json v1/pictures/cards/oros-1.svg 'v1/packs/template?format=xlsx'; do
  curl --silent --show-error --fail --output /dev/null "$url/$path"
done
for language in en es it ro; do
  curl --silent --show-error --fail --output /dev/null "$url/v1/sessions" -d "{\"game\": \"one-word\", \"language\": \"$language\"}"
done
echo "Installed from $1 on $(venv/bin/python --version): demo and serve work."
