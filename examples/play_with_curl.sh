#!/bin/sh
# Plays the quiz against a house bot, with curl and jq alone:  examples/play_with_curl.sh URL > replay.json
set -eu
url=${1:?Give the URL of a server, as parlour serve prints it.}
token=${PARLOUR_KEY:-} # needed only where the server asks for an API key

call() { # call PATH [JSON]: a GET, or with a body a POST. A refusal is printed, and ends the script.
  reply=$(curl -sS --fail-with-body --max-time 40 ${token:+-H "Authorization: Bearer $token"} ${2:+--json "$2"} "$url/v1/$1") ||
    { printf '%s\n' "$reply" >&2; exit 1; }
  printf '%s\n' "$reply"
}
field() { printf '%s' "$1" | jq -rc "$2"; }

created=$(call sessions '{"game": "suit-quiz", "players": [{"name": "Bot", "bot": "skilled"}, {"name": "Me"}]}')
session=sessions/$(field "$created" .session.id)
token=$(field "$created" .host_token)
call "$session/start" '{}' > /dev/null

token=$(field "$created" '.seats[1].token')
turn=$(call "$session/turn")
while [ "$(field "$turn" '.status | IN("finished", "aborted")')" = false ]; do
  if [ "$(field "$turn" .actions)" = '[]' ]; then # not our move: wait until the turn changes
    turn=$(call "$session/turn?wait=25&after=$(field "$turn" .cursor)")
    continue
  fi
  move=$(field "$turn" '{step, action: (
    if .view.kind == "question" then {type: "answer", option: 0}
    elif .view.kind == "cards" then {type: "swap", position: (.view.hand | map(.matches) | index(false))}
    else {type: "ready"} end)}')
  field "$move" .action >&2
  turn=$(call "$session/submissions" "$move")
done

scores=$(call "$session/scores")
field "$scores" '.rows[] | "\(.rank). \(.name): \(.matches) matches, \(.correct) right"' >&2
token=$(field "$created" .host_token)
call "$session/replay"
