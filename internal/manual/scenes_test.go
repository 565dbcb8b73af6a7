package manual

// project makes the clone /src/app of the server /srv/git/app.git, both unguarded, and defines the steps of the scenes.
// Each step starts and ends on main.
const project = `
server=$ROOT/srv/git/app.git
git init -q --bare "$server"
git -C "$server" config receive.advertisePushOptions true
git init -q
git remote add origin "$server"
commit() { echo "$2" >>"$1" && save "$2"; }
commit app.txt 'Start the app'
git push -qu origin main

fix_login() { topic fix-login; commit login.txt 'Shorten the timeout'; commit login.txt 'Retry on expired tokens'; on main; }
dark_mode() { topic dark-mode; commit theme.txt 'Add a dark theme'; commit theme.txt 'Follow the system'; squash dark-mode; git push -q; }
typo() { topic typo; commit app.txt 'Fix a typo'; on main; git merge -q --no-ff --no-edit typo; git push -q; }
search() { topic search; commit search.txt 'Add a search box'; git push -qu origin search; on main; }
amend_search() { on search; amend search.txt 'Add a better search box'; }
ana_pushes() {
	git switch -q --detach origin/search
	(export GIT_AUTHOR_NAME=Ana GIT_AUTHOR_EMAIL=ana@example.com; commit matches.txt 'Highlight the matches')
	git push -q origin "HEAD:refs/heads/$1"; on main
}
as() { git config remote.origin.receivepack "REMOTE_USER=$1 git-receive-pack"; }
agent_cleans() {
	echo draft | tee login.txt >notes.txt
	for event in PreToolUse PostToolUse; do
		echo '{"hook_event_name":"'$event'","cwd":"'"$PWD"'","tool_input":{"command":"git clean -f"}}' | guard hook agent claude
		git clean -qf
	done
}
guard_server() { guard install --server "$server"; }
link_binaries() { bin=$ROOT/usr/local/bin; mkdir -p "$bin"; ln -s "$(command -v guard)" "$(command -v guard-receive)" "$bin"; }
`

// scenes holds, for each section with console blocks, what has happened before the first command.
var scenes = map[string]string{
	"README.md#guard":         `fix_login; dark_mode; typo; guard install`,
	"README.md#coding-agents": `agent_cleans`,

	"docs/getting-started.md#getting-started":  ``,
	"docs/getting-started.md#delete-a-branch":  `fix_login; dark_mode; guard install`,
	"docs/getting-started.md#force-a-push":     `search; amend_search; guard install`,
	"docs/getting-started.md#guard-the-server": ``,

	"docs/refused.md#refused-what-now": `fix_login; guard install`,
	"docs/refused.md#the-branch-was-merged-on-the-forge": `
		dark_mode; git reset -q --hard main~; git update-ref refs/remotes/origin/main main; guard install`,
	"docs/refused.md#the-remote-has-no-other-copy":                     `search; git branch find search; guard install`,
	"docs/refused.md#a-forced-push-would-drop-commits":                 `search; ana_pushes search; amend_search; guard install`,
	"docs/refused.md#the-server-refuses-a-rewrite-of-your-own-commits": `search; amend_search; guard_server`,
	"docs/refused.md#the-server-says-whose-the-commits-are":            `guard_server; as dev; search; as ana; ana_pushes search; as dev; amend_search`,
	"docs/refused.md#the-settings-accept-no-such-proof": `
		dark_mode; git push -q origin dark-mode; guard install; echo 'proofs = ["ancestor"]' >.guard.toml`,
	"docs/refused.md#a-commit-is-nearly-the-branch": `
		topic dark-mode; commit theme.txt 'Add a dark theme'; commit theme.txt 'Follow the system'
		topic request; sed -i 's/dark/black/' theme.txt; save 'Apply a suggestion'; git push -q origin request:refs/pull/7/head
		squash request; git push -q; git branch -D request; guard install`,
	"docs/refused.md#the-ref-is-an-archive": `fix_login; git update-ref refs/archive/fix-login fix-login; git branch -D fix-login; guard install`,
	"docs/refused.md#annotated":             `git tag -m 'First release' v1.0; git push -q origin v1.0; guard install`,
	"docs/refused.md#needs_archive":         `amend app.txt 'Start again'; guard install`,
	"docs/refused.md#default_branch":        `guard install`,
	"docs/refused.md#reserved_name":         `guard install`,
	"docs/refused.md#missing_object": `
		id=$(git commit-tree -p main -m lost main^{tree}); git branch broken "$id"; guard install
		rm -f ".git/objects/$(echo "$id" | sed 's|..|&/|')"`,
	"docs/refused.md#the-settings-are-broken":    `dark_mode; guard install; echo 'protectd = []' >.guard.toml`,
	"docs/refused.md#the-old-tip-cannot-be-kept": `dark_mode; guard install; rm .git/guard/log.jsonl; mkdir .git/guard/log.jsonl`,
	"docs/refused.md#the-ref-has-moved": `
		search; ana_pushes ana; amend_search; guard_server
		printf '#!/bin/sh\ngit --git-dir="$2" update-ref refs/heads/search ana\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`,
	"docs/refused.md#a-fetch-and-a-push-disagree": `
		dark_mode; git push -q origin dark-mode; guard install; git -C "$server" config uploadpack.hideRefs refs/heads/dark-mode`,
	"docs/refused.md#the-name-means-another-ref": `guard_server`,
	"docs/refused.md#the-lease-is-malformed":     `search; amend_search; guard_server`,
	"docs/refused.md#guard-is-missing":           `dark_mode; link_binaries; "$bin/guard" install; rm "$bin/guard"`,
	"docs/refused.md#on-a-server":                `fix_login; link_binaries; "$bin/guard" install --server "$server"; rm "$bin/guard-receive"`,

	"docs/cleaning-up.md#cleaning-up-and-archives":     `fix_login; dark_mode; typo; search; guard install`,
	"docs/cleaning-up.md#see-where-each-branch-stands": `fix_login; dark_mode; typo; search`,
	"docs/cleaning-up.md#clean-up-a-remote":            `dark_mode; typo; git push -q origin dark-mode typo; guard install`,
	"docs/cleaning-up.md#find-what-was-merged-on-the-forge": `
		topic dark-mode; commit theme.txt 'Add a dark theme'; git switch -q --detach; commit theme.txt 'Apply a suggestion'
		request=$(git rev-parse HEAD); squash "$request"; git push -q "$server" main "$request:refs/pull/7/head"
		git reset -q --hard origin/main; guard install`,
	"docs/cleaning-up.md#drop-a-branch": `fix_login; search; guard install`,
	"docs/cleaning-up.md#archives": `
		(export GIT_COMMITTER_DATE="$(($(date +%s) - 3 * 86400)) +0000"; fix_login; dark_mode)
		git update-ref refs/archive/dark-mode dark-mode; guard install; guard drop fix-login --confirm-destructive`,
	"docs/cleaning-up.md#discard-an-archive": `
		fix_login; search; unmerged typo; git push -q origin :search search:refs/archive/search typo:refs/archive/typo
		guard install; guard_server; guard drop fix-login --confirm-destructive`,
	"docs/cleaning-up.md#remove-work-trees": `
		dark_mode; git worktree add -q ../dark-mode; echo node_modules/ >>.git/info/exclude
		mkdir ../dark-mode/node_modules; head -c 3145728 /dev/zero >../dark-mode/node_modules/all.js
		git worktree add -q --detach ../experiment; cd ../experiment; commit cache.txt 'Try a cache'`,
	"docs/cleaning-up.md#before-you-delete-a-clone": `
		fix_login; dark_mode; search; echo cache >>app.txt; git stash -q -m 'Try a cache'; echo draft >notes.txt`,
	"docs/cleaning-up.md#on-a-remote": `search; guard install`,

	"docs/recovery.md#getting-work-back":  `dark_mode; guard install; git branch -D dark-mode`,
	"docs/recovery.md#undo-a-forced-push": `search; amend_search; guard install; git push -q --force`,
	"docs/recovery.md#find-an-earlier-state-of-a-deleted-branch": `
		fix_login; git branch -f fix-login main; guard install; git branch -D fix-login`,

	"docs/forge.md#bots-and-scripts": `
		topic deps; commit go.mod 'Update to 1.1'; git push -q origin deps; amend go.mod 'Update to 1.2'; guard_server`,
	"docs/ci.md#checking-the-hooks-in-ci":             `guard_server`,
	"docs/ci.md#force-a-generated-branch":             `unmerged pages; git push -q origin pages; guard_server`,
	"docs/ci.md#clean-up-on-a-schedule":               `dark_mode; git push -q origin dark-mode; GIT_COMMITTER_DATE='@1000000000 +0000' search`,
	"docs/ci.md#results":                              ``,
	"docs/hook-managers.md#living-with-hook-managers": `guard install`,
	"docs/agents.md#get-files-back":                   `agent_cleans`,
	"docs/agents.md#dry-run-then-confirm":             `dark_mode; guard install`,
	"docs/install.md#verify":                          `guard install; git config 'gc.*GUARD_KEPT_HEAD.reflogExpire' 1.day`,
	"docs/formats.md#the-log":                         `dark_mode; guard install; git branch -D dark-mode`,
	"docs/formats.md#kept-tips":                       `dark_mode; guard install; git branch -D dark-mode`,
	"docs/proofs.md#own":                              `guard_server; as dev; search; amend_search`,
	"docs/proofs.md#landed":                           `dark_mode`,
}
