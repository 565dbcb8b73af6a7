#!/bin/sh
# Shows guard at work on a real server and clone, in a temporary directory with its own HOME.
# It uses the guard on PATH, and fails if anything goes otherwise than it says.
set -eu
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
# shellcheck disable=SC2046 # The names are single words.
unset XDG_CONFIG_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR GIT_CONFIG_GLOBAL $(git rev-parse --local-env-vars)
export HOME="$top" GIT_CONFIG_NOSYSTEM=1
git config --global user.name Dev
git config --global user.email dev@example.com
git config --global init.defaultBranch main

say() { printf '\n# %s\n' "$1"; }
show() { printf '$ %s\n' "$1" && eval "$1"; }
refused() {
	if show "$1" >"$top/said" 2>&1; then
		echo "demo: this should have been refused: $1" >&2
		exit 1
	fi
	cat "$top/said"
	grep -q 'guard: refused' "$top/said"
}
commit() { echo "$2" >>"$1" && git add "$1" && git commit -qm "$2"; }
# agent COMMAND plays Claude Code, which calls guard's hook before and after each command.
agent() {
	hook() { printf '{"hook_event_name":"%s","cwd":"%s","tool_input":{"command":"%s"}}' "$1" "$PWD" "$2" | guard hook agent claude; }
	hook PreToolUse "$1" && printf 'agent$ %s\n' "$1" && eval "$1"
	hook PostToolUse "$1" | sed 's/.*"systemMessage":"//; s/"}$//' | awk '{ gsub(/\\n/, "\n"); print }' | tee "$top/said"
}

cd "$top"
git init -q --bare server.git
git clone -q server.git work 2>/dev/null
cd work
commit app.txt 'Start the app'
git switch -qc fix-login
commit login.txt 'Shorten the timeout'
commit login.txt 'Retry on expired tokens'
git switch -qc dark-mode main
commit theme.txt 'Add a dark theme'
commit theme.txt 'Follow the system setting'
git switch -q main
git merge -q --squash dark-mode >/dev/null
git commit -qm 'Add dark mode'
git push -q origin main fix-login dark-mode

say 'Guard the clone and the server.'
show 'guard install'
show 'guard install --server ../server.git'

say 'fix-login is not merged. One copy of it may go, but not the last.'
show 'git branch -D fix-login'
refused 'git push origin --delete fix-login'

say 'The last line keeps the work. After it, the deletion goes through.'
show "$(sed -n 's/^guard: *\(git push .*\)/\1/p' "$top/said")"
show 'git push origin --delete fix-login'

say 'dark-mode was squash-merged, so it just goes, at both ends.'
show 'git push origin --delete dark-mode'
show 'guard check dark-mode'
show 'git branch -D dark-mode'

say 'Whatever goes is kept for 30 days.'
show 'guard restore dark-mode'

say 'A coding agent throws uncommitted work away, which no hook of git sees.'
show 'guard install --agent claude'
show 'echo "Half a feature" >>app.txt; echo "Things to do" >notes.txt'
agent 'git reset -q --hard && git clean -qfd'

say 'guard had kept it first.'
show "$(sed -n 's/^guard: *\(guard recover .*\)/\1/p' "$top/said")"
show 'grep Things notes.txt'
