# Commit dates stay real, because they also date the reflog entries that keep tips.
export GIT_AUTHOR_DATE=2024-01-01T00:00:00Z

# init DIR makes a repository whose main has one commit, and enters it.
init() { git init -q "$1" && cd "$1" && seq -f 'line %g' 40 >app.txt && save base; }

# publish makes $WORK/remote.git from this repository, and $WORK/dev as its clone. It enters the clone.
publish() {
	git clone -q --mirror . "$WORK/remote.git" && cd "$WORK/remote.git"
	git config --remove-section remote.origin && git symbolic-ref HEAD refs/heads/main && git config receive.advertisePushOptions true
	git clone -q "$WORK/remote.git" "$WORK/dev" && cd "$WORK/dev"
}

# rewritten makes a clone that has amended t, its remote, and a colleague who has a commit for t ready. It enters the clone.
rewritten() {
	init "$WORK/src" && unmerged && publish
	git clone -q "$WORK/remote.git" ../colleague && (cd ../colleague && on t && add theirs x)
	on t && amend t.txt better
}

# commit NAME... makes a commit for each NAME, which is its subject and its file.
commit() { for subject; do echo "$subject" >"$subject.txt" && save "$subject"; done; }

# squashed BRANCH... makes branches of two commits that main has squashed.
squashed() { for name; do topic "$name" && commit "${name##*/}1" "${name##*/}2" && squash "$name"; done; }

# branches [DIR] lists the branches on one line, and tips [DIR] every branch, tag and archive with its id.
branches() { git -C "${1:-.}" for-each-ref --format='%(refname:short)' refs/heads | xargs; }
tips() { git -C "${1:-.}" for-each-ref --format='%(refname) %(objectname)' refs/heads refs/tags refs/archive; }

# files DIR... lists every file with its checksum, and every link.
files() { find "$@" -type f -exec cksum {} + -o -type l -print | sort; }

# lose REVISION removes a loose object.
lose() { rm -f "$(git rev-parse --git-path "objects/$(git rev-parse "$1" | sed 's|..|&/|')")"; }

# before WORDS SCRIPT has the next guard of this shell meet a race: SCRIPT runs once, before the first git with those WORDS.
before() {
	race=$(mktemp -d)
	cat >"$race/git" <<-END
		#!/bin/sh
		PATH=\${PATH#*:}
		case \$* in *'$1'*) ! mkdir "\$0.done" 2>/dev/null || ($2) </dev/null >&2 ;; esac
		exec git "\$@"
	END
	chmod +x "$race/git" && PATH=$race:$PATH
}

# request N BRANCH gives BRANCH the pull ref of request N, as a forge does.
request() { git update-ref "refs/pull/$1/head" "$2"; }

# all_refs [DIR] lists every ref with its id.
all_refs() { git -C "${1:-.}" for-each-ref --format='%(refname) %(objectname)'; }

# agent COMMAND runs a command as Claude Code would, between guard's two hooks, and prints what the person is told.
agent() {
	for event in PreToolUse PostToolUse; do
		printf '{"hook_event_name":"%s","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' $event "$PWD" "$1" |
			guard hook agent claude | sed 's/.*"systemMessage":"//; s/"}$//; s/\\n/\n/g'
		[ $event = PostToolUse ] || sh -c "$1"
	done
}
