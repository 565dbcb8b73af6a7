package proof_test

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// words adds to the vocabulary. far gives main enough commits that the graph is read in several parts.
const words = `git config merge.directoryRenames true
merge() { git merge -q --no-ff --no-edit "$1"; }
undo() { git revert --no-edit "$1" >/dev/null; }
sink() { { sed 1,10d app.txt; sed 10q app.txt; } >.edit && mv .edit app.txt; }
indent() { sed '1,10s/^/	/' app.txt >.edit && mv .edit app.txt; }
split() { sed 10q "${2:-app.txt}" >>"$1"; sed -i 1,10d "${2:-app.txt}"; }
change() { sed "$1" app.txt >.edit && mv .edit app.txt && save "change $1"; }
funcs() {
	for f; do n=${f%+}; echo "func $n {"; echo "one $n"; echo "two $n"; [ $n = $f ] || echo flush; printf 'return\n}\n\n'; done >app.go
	save "$*"
}
join() { git reset -q --soft HEAD~2 && save joined; }
far() {
	for i in $(seq 150); do
		printf 'commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata 1\nx\n' $(($1 + i))
		[ "$i" -gt 1 ] || echo 'from refs/heads/main^0'
		printf 'M 644 inline counter\ndata <<.\n%d\n.\n' $(($1 + i))
	done | git fast-import --quiet
	git reset -q --hard
}
`

// histories each build a branch t, and give the proof by which it may be deleted.
var histories = []struct {
	name, script string
	want         proof.Proof
}{
	{"merged", `topic; add a a; on main; edit 30 m; git merge -q --no-edit t`, proof.Ancestor},
	{"merged under commits from a slow clock", `topic; add a a; on main; git merge -q t; far 1000000000`, proof.Ancestor},
	{"on a branch whose clock is slow", `topic; add a a; git branch -m main old; git branch main t; on main; far 1000000000
		git branch -m main later; git branch -m old main`, proof.Retained},
	{"tagged", `unmerged; git tag -am note v1 t`, proof.Retained},

	{"squashed", `topic; edit 5 a; edit 6 b; squash`, proof.Content},
	{"squashed among other edits of the file", `topic; edit 5 a; edit 20 b; on main; edit 7 m; squash; edit 5 later`, proof.Content},
	{"squashed between stretches of history", `far 1700000000; topic; edit 5 a; on main; edit 9 m; far 1800000000; squash; far 1900000000`, proof.Content},
	{"squashed, and then the clock went back", `topic; edit 5 a; on main; edit 9 m; squash; far 1000000000`, proof.Content},
	{"squashed and reverted", `topic; edit 5 a; add b b; squash; git revert --no-edit HEAD`, proof.Content},
	{"squashed, reverted, and in part picked again", `topic; edit 5 a; edit 20 b; squash; git revert --no-edit HEAD; pick t~1`, proof.Content},
	{"squashed when main had one of its edits", `topic; edit 5 a; edit 20 b; git reset -q --soft main; save both
		on main; edit 5 a; edit 30 m; squash`, proof.Content},
	{"squashed after a false start", `topic; add idea x; edit 5 a; drop idea; on main; edit 30 m; squash`, proof.Content},
	{"squashed after taking back an edit that main also made its own way", `topic; edit 5 a; edit 20 b; edit 5 'line 5'
		on main; edit 5 m; squash`, proof.Content},
	{"squashed into a renamed file", `topic; edit 5 a; on main; git mv app.txt moved; save move; edit 30 m moved; squash`, proof.Content},
	{"squashed into a file renamed twice", `topic; edit 5 a; on main; git mv app.txt b; save b; far 1900000000; git mv b c; save c; squash`, proof.Content},
	{"squashed its rename of a file that main edited", `topic; git mv app.txt moved; save move; on main; edit 30 m; squash`, proof.Content},
	{"squashed a mode change onto an edit", `topic; chmod +x app.txt; save mode; on main; edit 30 m; squash`, proof.Content},
	{"squashed odd names and a link", `topic; add ':(top) *x' a; add 'ü/"q"' b; ln -s app.txt link; save link; on main; far 1900000000; squash`, proof.Content},
	{"squashed after merging main twice", `topic; edit 5 a; on main; edit 30 m; on t; git merge -q --no-edit main; add b b
		on main; add m m; on t; git merge -q --no-edit main; on main; edit 35 m; squash`, proof.Content},
	{"squashed, and then merged main", `topic; edit 5 a; squash; edit 30 m; on t; git merge -q --no-edit main`, proof.Content},
	{"nothing but a merge of main", `topic; on main; add m m; on t; git merge -q --no-ff --no-edit main`, proof.Content},
	{"squashed when main had one edit in each of its files", `cp app.txt b; save b; topic; for f in app.txt b; do edit 5 a $f; edit 20 b $f; done
		git reset -q --soft main; save all; on main; for f in app.txt b; do edit 5 a $f; edit 30 m $f; done; squash`, proof.Content},
	{"squashed with a side branch", `topic side; add s s; on main; topic; add a a; git merge -q --no-edit side; git branch -qD side; squash`, proof.Content},
	{"squashed into a branch that main merged", `topic; edit 5 a; add b b; on main; topic next; git merge -q --squash t; save squash
		on main; edit 30 m; git merge -q --no-edit next; git branch -qD next`, proof.Content},
	{"stacked, and squashed in turn", `topic low; edit 5 a; edit 6 b; topic; edit 20 c; on main; edit 30 m; squash low; squash; git branch -qD low`, proof.Content},
	{"rebased", `topic; edit 5 a; edit 5 b; add c c; on main; edit 30 m; pick main..t; edit 5 later`, proof.Content},
	{"picked out of order, in one file", `topic; edit 5 a; edit 10 b; on main; for n in 20 25 30 35; do edit $n m; done; pick t t~1`, proof.Content},
	{"picked out of order, on different files", `topic; add a a; add b b; on main; add m m; pick t t~1`, proof.Content},
	{"squashed over two merge bases", `topic; edit 5 a; edit 5 b; on main; add m m; on t; merge main; on main; merge t~2; squash`, proof.Content},
	{"squashed over two merge bases that edit one file", `topic s; edit 10 s; on main; edit 20 m; topic; merge s; edit 10 mine; on main; merge s
		edit 30 later; git branch -qD s; squash`, proof.Content},
	{"squashed after main reverted an edit that it had merged", `topic; edit 5 a; on main; edit 30 m; on t; merge main; edit 10 b
		on main; undo HEAD; squash`, proof.Content},
	{"squashed, and then merged with two branches of main at once", `topic; edit 5 a; on main; topic s; add s s; squash; add m m; git branch m
		merge s; on t; git merge -q --no-edit m s; git branch -qD m s`, proof.Content},
	{"squashed, and then merged into a copy of main", `topic old; edit 5 a; edit 6 b; squash old; add m m; topic; merge old; git branch -qD old`, proof.Content},
	{"squashed into a renamed directory", `add d/a a; add d/b b; topic; add d/sub/new new; on main; git mv d e; save move; squash`, proof.Content},
	{"rebased into a renamed directory", `add d/a a; add d/b b; topic; add d/new new; add d/new newer; add c c; on main; mkdir x; git mv d x/e; save move
		far 1900000000; pick main..t`, proof.Content},
	{"squashed by a commit that also moves the file", `topic; edit 5 a; edit 6 b; on main; git merge -q --squash t; git mv app.txt moved; save both`, proof.Content},
	{"squashed its deletion of a file like one that main moved", `{ cat app.txt; echo more; } >copy; save copy; topic; drop copy; add b b
		on main; git mv app.txt moved; save move; squash`, proof.Content},
	{"squashed after a false start that main later makes among other edits", `topic; edit 5 idea; undo HEAD; add b b; squash
		echo own >own; edit 5 idea`, proof.Content},
	{"squashed after a false start in a moved block, which main picked and reverted", `topic; sed -i '5a debug' app.txt; sink; save both; undo HEAD; add b b
		on main; change '5a debug'; undo HEAD; squash`, proof.Content},
	{"squashed after a false start in a moved block, which main makes elsewhere", `topic; sed -i '5a debug' app.txt; sink; save both; undo HEAD; add b b
		on main; change '25a debug'; squash`, proof.Content},
	{"squashed after a false start with a line that a moved function's new neighbour has", `funcs a b+ c d e+ g h; topic
		funcs a+ b+ c d e+ g h; undo HEAD; add b b; on main; funcs a c d e+ b+ g h; squash`, proof.Content},
	{"squashed after a false start in a moved block, which main picked and replaced", `topic; sed -i '5a debug' app.txt; sink; save both
		undo HEAD; add b b; on main; change '5a debug'; change 's/debug/own/'; squash`, proof.Content},
	{"squashed after a false start in lines that main moves to another file", `topic; change '5a debug'; undo HEAD; add b b
		on main; split part; echo debug >>app.txt; save split; squash`, proof.Content},
	{"squashed after a false start that main moved to another file, and took out there", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; split part; save both; sed -i /debug/d part; save out; squash`, proof.Content},
	{"squashed after a false start that repeats its neighbours, which main moves to another file", `change '5,6s/.*/check/'; topic; change 6p
		undo HEAD; add b b; on main; split part; save split; squash`, proof.Content},
	{"squashed after a false start beside an import that main drops, and that another file gains", `topic; change '5a import log'; undo HEAD; add b b
		on main; sed -i 5d app.txt; printf 'line 5\nimport log\n' >new; save both; squash`, proof.Content},
	{"squashed after taking back a deletion of a line that main indents and rewrites", `topic; change 5d; undo HEAD; add b b
		on main; indent; save indent; change '5s/.*/m/'; squash`, proof.Content},
	{"squashed after a false start like the lines after one that main indents and rewrites", `edit 7 check; edit 27 check; topic
		change '5a check'; undo HEAD; add b b; on main; indent; change '6s/$/ more/'; squash`, proof.Content},
	{"squashed after a false start like the lines after one that main moves to another file and rewrites", `edit 7 check; edit 27 check; topic
		change '5a check'; undo HEAD; add b b; on main; sed -i '6s/$/ more/' app.txt; split part; save split; squash`, proof.Content},
	{"squashed after taking back a deletion of a line that main indents and rewrites as a paragraph", `edit 11 ''; topic; change 5d; undo HEAD; add b b
		on main; indent; save indent; change '5s/.*/\nm/'; squash`, proof.Content},
	{"squashed after taking back an indentation of lines that main indents otherwise", `topic; indent; save indent; undo HEAD; add b b
		on main; change '4,6s/^/  /'; squash`, proof.Content},
	{"squashed after a false start in lines that main indents", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '8a debug' app.txt; indent; save both; squash`, proof.Content},
	{"squashed after a false start beside a line that main deletes, and that its new file has too", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i 5d app.txt; add new 'debug'; squash`, proof.Content},
	{"squashed after a false start that main's own work later makes in indented lines", `topic; change '5a debug'; undo HEAD; add b b
		squash; sed -i '5a debug' app.txt; indent; save both`, proof.Content},
	{"squashed after a false start that main later picks and reverts", `topic; change '5a debug'; undo HEAD; add b b; squash; pick t~2; undo HEAD`, proof.Content},
	{"squashed after a false start that main picked and reverted", `topic; edit 5 idea; undo HEAD; add b b; on main; add m m; pick t~2; undo HEAD; squash`, proof.Content},
	{"squashed after taking back line ends, where main deletes lines", `seq 2000 >>app.txt; change '5s/.*//; 7s/.*/}/; 9s/.*/ }/'; topic
		change 's/$/\r/'; undo HEAD; add b b; on main; change 5,7d; squash`, proof.Content},
	{"squashed after moving its new file, where main renames the directory", `add d/a a; topic; add d/new new; git mv d/new new; save move
		on main; git mv d e; save move; squash`, proof.Content},
	{"squashed, and its last commit then reverted", `topic; change '5a a\nb\nc'; change '/^a$/a log'; squash; change /log/d`, proof.Content},
	{"squashed after a redo, and reverted", `topic; edit 5 a; undo HEAD; undo HEAD; squash; undo HEAD`, proof.Content},
	{"squashed into one of two identical files, both moved", `mkdir -p e/dev e/prod; cp app.txt e/dev/f; cp app.txt e/prod/f; save twins
		topic; edit 5 a e/prod/f; on main; git mv e x; save move; edit 5 a x/prod/f`, proof.Content},
	{"squashed after an empty false start, beside an empty file of main", `topic; touch oops; add a a; drop oops; on main; touch other; save other; squash`, proof.Content},
	{"picked into an older branch that main merged", `git branch old; add m m; topic; edit 5 a; on old; pick t; on main; merge old; git branch -qD old`, proof.Content},
	{"squashed after taking back a deletion of a line that main rewrote", `topic; change 5d; undo HEAD; add b b; on main; edit 5 m; squash`, proof.Content},
	{"squashed after taking back a deletion of lines, some of which main rewrote", `topic; change 5,9d; undo HEAD; add b b; on main; change '6,7s/.*/m/'; squash`, proof.Content},
	{"squashed after taking back a deletion inside lines that main reworded", `topic; change 5d; undo HEAD; add b b; on main; change '4,6s/$/ more/'; squash`, proof.Content},
	{"squashed after taking back a deletion of a line that main rewrote, and then the next", `topic; change 5d; undo HEAD; add b b
		on main; edit 5 m; edit 6 n; squash`, proof.Content},
	{"squashed after taking back a rewrite of a line that main deleted", `topic; edit 5 a; undo HEAD; add b b; on main; change 5d; squash`, proof.Content},
	{"squashed after taking back a rewrite of lines that main rewrote otherwise", `topic; change '5,6s/.*/a/'; undo HEAD; add b b
		on main; change '6,7s/.*/m/'; squash`, proof.Content},
	{"squashed after taking back a deletion that main made beside a rewrite, and took back", `topic; change 5d; undo HEAD; add b b
		on main; change '5d; 6s/.*/m/'; edit 5 'line 5\nm'; squash`, proof.Content},
	{"squashed after taking back a deletion that main later makes beside a rewrite", `topic; change 5d; undo HEAD; add b b; squash; change '5d; 6s/.*/m/'`, proof.Content},
	{"squashed after taking back a blank line where main adds a paragraph", `topic; change 5G; undo HEAD; add b b; on main; edit 5 'line 5\n\nm'; squash`, proof.Content},
	{"squashed its directory in place of a file", `add a a; topic; drop a; add a/b b; on main; add m m; squash`, proof.Content},
	{"squashed its file in place of a directory", `add a/b b; topic; drop a/b; add a a; on main; add m m; squash`, proof.Content},

	{"unmerged", `unmerged`, ""},
	{"picked but for a deletion before it merged an older branch", `topic s; add s s; on main; add key secret; topic; drop key; merge s; add b b
		on main; merge s; git branch -qD s; pick t`, ""},
	{"picked but for a revert, into a branch from before what it reverts", `git branch old; edit 5 bug; topic; undo HEAD; add b b
		on old; pick t; on main; merge old; git branch -qD old`, ""},
	{"deleting a file that the landing only moves", `topic; drop app.txt; on main; git mv app.txt moved; save move`, ""},
	{"deleting a file that the landing moves and edits", `topic; git rm -q app.txt; add b b; on main; git mv app.txt moved; echo more >>moved; add b b`, ""},
	{"deleting a file that main moved and then rewrote", `topic; git rm -q app.txt; add b b; on main; git mv app.txt moved; save move
		add moved other; add b b`, ""},
	{"deleting an empty file that main moved", `touch empty; save empty; topic; drop empty; on main; git mv empty moved; save move`, ""},
	{"renaming a file that main renamed otherwise", `topic; git mv app.txt a; save move; on main; git mv app.txt b; save move`, ""},
	{"adding to a directory from which main moved one file", `add d/a a; add d/b b; topic; add d/new new; on main; mkdir e; git mv d/a e; save move; add e/new new`, ""},
	{"written in a block that it moves, taken back, and picked without the move", `topic; sed -i '5a debug' app.txt; sink; save both; undo HEAD; add b b
		on main; change '5a debug'; squash`, ""},
	{"written in a block that it has moved, taken back, and picked without the move", `topic; sink; save move; change '35a debug'; git checkout -q main -- app.txt; add b b
		on main; change '5a debug'; squash`, ""},
	{"taken back, and picked into a block that main moves", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; sink; save both; squash`, ""},
	{"picked from a moved block, taken back, and moved again by main", `topic; sed -i '5a debug' app.txt; sink; save both; undo HEAD; add b b
		on main; change '5a debug'; sink; save move; squash`, ""},
	{"taken back, and picked into a line that main moves alone", `topic; change '5s/$/ debug/'; undo HEAD; add b b
		on main; change '5{s/$/ debug/;h;d};20G'; squash`, ""},
	{"taken back, and picked into lines that main moves to another file", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; split part; save both; squash`, ""},
	{"taken back, and picked into lines that main has moved through two files", `add old old; topic; change '5a debug'; undo HEAD; add b b
		on main; split part; save one; split old part; save two; sed -i '6a debug' old; save port; squash`, ""},
	{"picked, and taken back in a file that main then splits up", `topic; change '5a debug'; undo HEAD; add b b
		on main; add m m; pick t~2; split p; split q; split r; git mv app.txt s; save split; squash`, ""},
	{"taken back, and picked after the squash into a file that main then splits up", `topic; change '5a debug'; undo HEAD; add b b
		squash; pick t~2; split p; split q; split r; git mv app.txt s; save split`, ""},
	{"written in lines that it moves to another file, taken back, and picked without the move", `topic; sed -i '5a debug' app.txt; split part; save both
		undo HEAD; add b b; on main; change '5a debug'; squash`, ""},
	{"taken back, and picked into lines that main indents", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; indent; save both; squash`, ""},
	{"taken back, and picked into lines that main moves and indents", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; indent; sink; save all; squash`, ""},
	{"moved up past a shorter block, and ported without the rest of its commit", `change '7,8s/.*/}/'; topic; sed -i '7a a\nb\nc\nd' app.txt; edit 30 also
		git checkout -q main -- app.txt; change '5a a\nb\nc\nd'; on main; change '7a a\nb\nc\nd'; squash`, ""},
	{"taken back, and picked into lines that main moves to another file and indents", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; indent; split part; save all; squash`, ""},
	{"written as a binary file became text, taken back, and picked", `topic; printf '\0' >>app.txt; save binary; git checkout -q main -- app.txt
		change '5a debug'; change /debug/d; add b b; on main; change '5a debug'; squash`, ""},
	{"a new file that it moved, picked into a renamed directory", `add d/a a; topic; add d/new new; git mv d/new new; save move
		on main; git mv d e; save move; pick t~1; squash`, ""},
	{"a rename that it took back, picked into a renamed directory", `add d/a a; add d/b b; add d/c c; topic; git mv d/a d/z; save move; undo HEAD
		add b b; on main; git mv d e; save move; git mv e/a e/z; save port; squash`, ""},
	{"moving lines in two files and then on, with the first move picked after the squash", `seq 40 >n; save n; topic
		sed -i '5{h;d};15G' app.txt n; save first; git checkout -q main -- .; sed -i '5{h;d};30G' app.txt n; save second; squash; pick t~`, ""},
	{"moving a line and then on, with the first move picked after the squash and an edit beside it", `topic; change '5{h;d};15G'
		git checkout -q main -- .; change '5{h;d};30G'; squash; pick t~; change 's/^line 16$/own/'`, ""},
	{"taken back, and picked with other line ends", `topic; change '5a debug'; undo HEAD; add b b
		on main; sed -i '5a debug' app.txt; change 's/$/\r/'; squash`, ""},
	{"taken back, and picked with another indentation", `topic; change '5a debug'; undo HEAD; add b b; on main; change '5s/$/\n  debug/'; squash`, ""},
	{"taken back, and picked into indented lines on a branch that main merges later", `topic; change '5a debug'; undo HEAD; add b b
		on main; topic s; sed -i '5a debug' app.txt; indent; save both; squash; merge s; git branch -qD s`, ""},
	{"written in lines that it indents, taken back, and picked without that", `topic; sed -i '5a debug' app.txt; indent; save both; undo HEAD; add b b
		on main; change '5a debug'; squash`, ""},
	{"a rewrite that it took back, picked into lines that main moves to another file", `topic; edit 5 debug; undo HEAD; add b b
		on main; sed -i '5s/.*/debug/' app.txt; split part; save both; squash`, ""},
	{"taken back, and picked under a condition", `edit 6 ''; topic; change '5a debug'; undo HEAD; add b b
		on main; change '5s/$/\nif\n  debug\nfi/'; squash`, ""},
	{"taken back among brackets, and picked under a condition", `change '5,6s/.*/}/'; topic; change '5a debug'; undo HEAD; add b b
		on main; change '5s/$/\nif {\n  debug\n}/'; squash`, ""},
	{"a deletion that it took back, picked into lines that main has indented", `topic; change 5d; undo HEAD; add b b
		on main; indent; save indent; change 5d; squash`, ""},
	{"a deletion that it took back, picked into lines that main indents", `topic; change 5d; undo HEAD; add b b
		on main; sed -i 5d app.txt; indent; save both; squash`, ""},
	{"taken back among moves of functions that end with the same line, and picked", `funcs a b c+ d e g+ h; topic
		funcs a b d e+ c+ g+ h; funcs a b d e+ h c+ g+; funcs a b d e h c+ g+; on main; funcs a b c+ d e+ g+ h; squash`, ""},
	{"taken back in a function that a move has made the last, and picked", `funcs a b c d+; topic
		funcs a d+ b c+; funcs a d+ b c; on main; funcs a b c+ d+; squash`, ""},
	{"taken back before a new function that ends with the same line, and picked", `funcs a b c; topic
		funcs a b+ c; funcs a b+ n+ c; funcs a b n+ c; on main; funcs a b+ c; funcs a b+ n+ c`, ""},
	{"taken back, and picked while main moves the next function, which ends alike", `funcs a b c+ d e g; topic
		funcs a b+ c+ d e g; undo HEAD; add b b; on main; funcs a b+ d e c+ g; squash`, ""},
	{"picked, taken back, and then renamed", `topic; edit 5 debug; undo HEAD; git mv app.txt new; save move; on main; add m m; pick t~2; squash`, ""},
	{"taken back, and picked into a file that main renamed", `topic; edit 5 debug; undo HEAD; add b b; on main; git mv app.txt new; save move; pick t~2 t`, ""},
	{"taken back, and picked into a renamed directory", `add d/a a; topic; add d/key secret; drop d/key; add b b; on main; git mv d e; save move; pick t~2 t`, ""},
	{"a deletion that main repeats, taken back where main had moved the file", `topic; drop app.txt; on main; git mv app.txt new; save move
		on t; git merge -q main || save merge; add b b; on main; drop new; squash`, ""},
	{"picked, and taken back inside a merge of main", `topic; edit 5 debug; on main; add m m; on t; git merge -q --no-commit main
		git checkout -q main -- app.txt; save merge; add b b; on main; pick t~2 t`, ""},
	{"picked, and taken back inside a merge of a side branch", `topic s; add s s; on main; topic; edit 5 debug; git merge -q --no-commit s
		git checkout -q s -- app.txt; save merge; git branch -qD s; on main; add m m; pick t~1; squash`, ""},
	{"taken back, and picked after the squash", `topic; edit 5 debug; undo HEAD; add b b; squash; pick t~2`, ""},
	{"taken back in part, and picked as that", `topic; printf 'x\ny\nz\n' >>app.txt; save three; sed -i.old '$d' app.txt; rm app.txt.old; save two
		git checkout -q main -- app.txt; add b b; on main; git checkout -q t~1 -- app.txt; save two; squash`, ""},
	{"picked, and its mode then taken back", `topic; chmod +x app.txt; save mode; undo HEAD; add b b; on main; add m m; pick t~2 t`, ""},
	{"picked, and its rename then taken back", `topic; git mv app.txt a; save move; undo HEAD; add b b; on main; add m m; pick t~2 t`, ""},
	{"picked, and its deletion then taken back", `topic; drop app.txt; undo HEAD; add b b; on main; add m m; pick t~2 t`, ""},
	{"picked, and a binary edit then taken back", `printf '\0a' >bin; save bin; topic; printf '\0b' >bin; save edit; undo HEAD; add b b; on main; add m m; pick t~2 t`, ""},
	{"picked under a name that it then gave up", `topic; add a a; git mv a b; save move; on main; add m m; pick t~1; add b a`, ""},
	{"picked under a name that it gave up, and edited under the other", `topic; cp app.txt a; save a; git mv a b; save move
		on main; add m m; pick t~1; squash; edit 5 later b`, ""},
	{"taken back, picked into a file that moves, and another file deleted there", `topic; edit 5 debug; undo HEAD; add b b; squash; pick t~2
		git mv app.txt moved; save move; add app.txt other; drop app.txt`, ""},
	{"restoring a line of its own file, whose deletion is picked after the squash", `topic; seq 20 >n; save n; seq 19 >n; save cut; undo HEAD; squash; pick t~1`, ""},
	{"deleting a file that main moved onto a name that it had freed", `add old old; topic; drop app.txt; on main; drop old; git mv app.txt old; save move`, ""},
	{"deleting a file that main moved over another", `add old old; topic; drop app.txt; on main; git mv -f app.txt old; save move`, ""},
	{"deleting a new file that main has in a renamed directory, and changed", `add d/a a; topic; add d/x idea; git rm -q d/x; add b b
		on main; git mv d e; save move; pick t~1; add e/x 'grown since'; add b b`, ""},
	{"editing a file and copying it, where main moves it", `topic; echo more >>app.txt; cp app.txt copy; save both
		on main; git mv app.txt copy; echo more >>copy; save move`, ""},
	{"editing one of two identical files, where main edits the other", `mkdir -p e/dev e/prod; cp app.txt e/dev/f; cp app.txt e/prod/f; save twins
		topic; edit 5 a e/prod/f; on main; git mv e x; save move; edit 5 a x/dev/f`, ""},
	{"edited and deleted, and brought back with the edit", `topic; edit 5 debug; drop app.txt; squash; git checkout -q t~1 -- app.txt; save back`, ""},
	{"restoring lines that main deleted beside a rewrite", `topic; change 5,7d; undo HEAD; add b b; on main; change '5,7d; 8s/.*/m/'; squash`, ""},
	{"restoring lines that it deleted beside a rewrite", `topic; change '4s/.*/a/; 5,7d'; undo HEAD; add b b; on main; change 5,7d; squash`, ""},
	{"restoring lines that it deleted beside a rewrite, and main after the squash", `topic; change '4s/.*/a/; 5,7d'; undo HEAD; add b b; squash; change 5,7d`, ""},
	{"restoring a line that both deleted, each beside a rewrite", `topic; change '4s/.*/a/; 5d'; undo HEAD; add b b; on main; change '5d; 6s/.*/m/'; squash`, ""},
	{"restoring lines that main deleted beside an insertion", `topic; change 5,7d; undo HEAD; add b b; on main; change '5,6d; 7s/.*/m/'; squash`, ""},
	{"restoring a line that main deleted beside a longer rewrite", `topic; change 5d; undo HEAD; add b b; on main; change 5d
		edit 5 'x\ny\nz'; join; squash`, ""},
	{"restoring a line that main deleted beside a line that it split", `topic; change 5d; undo HEAD; add b b; on main; change 5d
		edit 5 'line 6 a\nline 6 b'; join; squash`, ""},
	{"restoring a line that main deleted beside a rewrite, in a file that it moves", `topic; change 5d; undo HEAD; add b b
		on main; change '5d; 6s/.*/m/'; git mv app.txt moved; git commit -q --amend -m both; squash`, ""},
	{"restoring a line that main deleted beside a second rewrite", `topic; change 5d; undo HEAD; add b b; on main; edit 6 m; change '5d; 6s/.*/n/'; squash`, ""},
	{"restoring a bracket that main deleted beside a rewrite", `edit 5 '}'; topic; change 5d; undo HEAD; add b b; on main; change '5d; 6s/.*/m/'; squash`, ""},
	{"restoring a line beside a rewrite that it keeps", `topic; change '5d; 6s/.*/a/'; edit 5 'line 5\na'; squash; change 5d`, ""},
	{"restoring a line that it rewrote and then deleted", `topic; edit 5 a; change 5d; git checkout -q main -- app.txt; add b b; on main; change 5d; squash`, ""},
	{"restoring a line that it rewrote and then deleted, beside a line that it rewrote twice", `topic; edit 6 a; change '5s/.*/b/; 6s/.*/c/'; change 5d
		git checkout -q main -- app.txt; add b b; on main; change 5d; squash`, ""},
	{"restoring lines in two parts, of which main has one", `topic; change 5,8d; edit 4 'line 4\nline 5\nline 6'; git checkout -q main -- app.txt; add b b
		on main; change '5,8d; 9s/.*/m/'; edit 4 'line 4\nline 5\nline 6'; squash`, ""},
	{"restoring one of several equal lines", `change '5,9s/.*/same/'; topic; change 5d; undo HEAD; add b b; on main; add m m; pick t~2; squash`, ""},
	{"restoring one of several equal lines, which main deleted beside a rewrite", `change '5,9s/.*/same/'; topic; change 5d; undo HEAD; add b b
		on main; change '4s/.*/m/; 5d'; squash`, ""},
	{"taking back one more of several equal lines", `change '5,9s/.*/same/'; topic; change 5p; undo HEAD; add b b; on main; add m m; pick t~2; squash`, ""},
	{"taking back a line that main inserted beside a rewrite", `topic; edit 5 'line 5\ndebug'; undo HEAD; add b b; on main; edit 6 'debug\nm'; squash`, ""},
	{"taking back a bracket that main inserted beside a rewrite", `topic; edit 5 'line 5\n}'; undo HEAD; add b b; on main; edit 6 '}\nm'; squash`, ""},
	{"taking back a rewrite beside one that it keeps", `topic; change '5s/.*/debug/; 6s/.*/a/'; edit 5 'line 5'; squash; edit 5 debug`, ""},
	{"adding a file where main has a directory", `topic; add a a; add b b; on main; add a/b a; add b b`, ""},
	{"adding a directory where main has a file", `topic; add a/b a; add b b; on main; add a a; add b b`, ""},
	{"merging main and keeping its own file in place of main's directory", `topic; add a a; squash; drop a; add a/b b
		on t; git merge -q --no-edit -s ours main`, ""},
	{"merging two branches of main, with a file in place of a directory", `topic s; add a a; on main; add a/b b; topic; git merge -q --no-commit -s ours s
		git rm -qr a; add a a; on main; git merge -q --no-edit -s ours s; git branch -qD s`, ""},
	{"unmerged far below main", `unmerged; far 1900000000`, ""},
	{"extended after its squash", `topic; edit 5 a; squash; on t; edit 20 b`, ""},
	{"picked but for the middle", `topic; add a a; add b b; add c c; on main; add m m; pick t~2 t`, ""},
	{"different by a final newline", `topic; printf a >a; save a; on main; add a a`, ""},
	{"different by a line ending", `topic; printf 'a\r\n' >a; save a; on main; add a a`, ""},
	{"different by being a link", `topic; ln -s target a; save a; on main; printf target >a; save a`, ""},
	{"squashed after a merge took back a rename", `git branch other; git mv app.txt moved; save move; topic
		sed '5s/.*/a/' moved >.edit; mv .edit moved; save t
		on other; add o o; git merge -q -s ours --no-edit main; git branch -M other main; edit 5 a`, proof.Content},
	{"reworded on another branch, after a merge that dropped a file of main", `topic; add a a; on main; add m m
		on t; git merge -q -s ours --no-edit main; add c c; git switch -qc u; git commit -q --amend -m reworded`, proof.Carried},
	{"squashed but for a deleted row, among equal ones of which main replaced another", `table() { printf '%s\n' $1 head $2 foot $1 >table; save table; }
		table old '0 0 0 0 0 0'; topic; add a a; table old '0 0 0 0 0'; on main; table new '0 1 0 0 0 0'; add a a`, ""},
	{"the same lines in another order", `topic; printf 'a\nb\n' >>app.txt; save t; on main; printf 'b\na\n' >>app.txt; save m`, ""},
	{"the same file under another name", `topic; add a a; on main; add b a`, ""},
	{"beside an edit of main, resolved by hand", `topic; edit 5 a; on main; edit 6 m; edit 5 a`, ""},
	{"picked, and a file then taken back", `topic; add a a; add b b; on main; add m m; pick main..t; on t; drop a`, ""},
	{"picked, and a line then taken back", `topic; edit 5 a; edit 20 b; on main; add m m; pick main..t; on t; edit 5 'line 5'`, ""},
	{"picked, and its last commit then taken back", `topic; add a a; add b b; on main; add m m; pick main..t; on t; drop b`, ""},
	{"picked, and its last line then taken back", `topic; edit 5 a; edit 20 b; on main; edit 30 m; pick main..t; on t; edit 20 'line 20'`, ""},
	{"picked, built on, and then taken back", `topic; add a a; add b b; on main; add m m; pick t~1; add a more; pick t; on t; drop a`, ""},
	{"squashed into a renamed file, and then taken back", `topic; edit 5 a; add b b; on main; git mv app.txt moved; save move; squash
		on t; edit 5 'line 5'`, ""},
	{"deleting a file that main renamed", `topic; git rm -q app.txt; add b b; on main; git mv app.txt moved; save move; add b b`, ""},
	{"redone after a revert, under a slow clock", `edit 5 a; git revert --no-edit HEAD; far 1000000000; topic; edit 5 a; on main; far 1900000000`, ""},
	{"merging main with a change of its own", `topic; edit 5 a; squash; edit 30 m; on t; git merge -q --no-commit main; edit 20 hidden`, ""},
	{"merging main and dropping its change", `topic; edit 5 a; squash; add m m; on t; git merge -q --no-commit main; git rm -qf m; save merge`, ""},
	{"moving a submodule that diffs ignore", `printf '[submodule "s"]\npath = s\nurl = .\nignore = all\n' >.gitmodules; save modules
		git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),s"; git commit -qm add; topic; echo a >a; git add a
		git update-index --cacheinfo "160000,$(git rev-parse HEAD),s"; git commit -qm both; on main; echo a >a; git add a; git commit -qm a`, ""},
	{"under a replace ref that the config turns on", `git config --global core.useReplaceRefs true; unmerged; add m m; git replace --graft main main~1 t`, ""},
}

func TestEverySurfaceAgrees(t *testing.T) {
	t.Parallel()
	for i, history := range histories {
		t.Run(history.name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			src := w.Init("src")
			src.Sh(words + history.script + "\non main")
			if got := checked(src, "t"); got != history.want {
				t.Fatalf("guard check gives the proof %q, want %q", got, history.want)
			}
			// Another git may change how history is read, or how a hook is called, but not how the two fit together.
			if testing.Short() && i%10 != 0 {
				return
			}
			remote, server := w.Publish(src, "remote.git"), w.Publish(src, "server.git").Guarded()
			clone := w.Clone(remote, "clone")
			expect := (*testrepos.Repo).Allows
			if history.want == "" {
				expect = (*testrepos.Repo).Refuses
			}
			expect(clone, server, "git push "+server.Dir+" :refs/heads/t")
			expect(clone.Guarded(), remote, "git push origin :refs/heads/t")
			expect(src.Guarded(), src, "git branch -D t")
		})
	}
}

// checked returns the proof that guard check gives for a ref.
func checked(r *testrepos.Repo, name string) proof.Proof {
	r.T.Helper()
	type report struct{ Refs []struct{ Proof proof.Proof } }
	return testrepos.Decode[report](r, r.Try("guard", "check", "--json", name).Stdout).Refs[0].Proof
}

func TestGraftsAreIgnored(t *testing.T) {
	t.Parallel()
	src := testrepos.New(t).Init("src").Guarded()
	src.Sh(`unmerged; add m m; mkdir -p .git/info; git rev-parse main main~1 t | xargs >.git/info/grafts; git merge-base --is-ancestor t main`)
	src.Refuses(src, "git branch -D t")
}

func TestTheEdgeOfAShallowCloneIsNoRoot(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	// Seen as roots, t would hold only files that main holds too.
	src.Sh(`add f f; topic; drop f; on main; git commit -q --allow-empty -m later`)
	clone := w.At("clone")
	clone.Sh(`git clone -q --depth 1 --no-single-branch file://` + src.Dir + ` .; git branch -q t origin/t; git branch -qdr origin/t`)
	clone.Guarded().Refuses(clone, "git branch -D t")

	src.Sh(`topic u; edit 5 a; edit 6 b; on main`)
	clone.Sh(`git fetch -q origin u:u; git branch -qdr origin/u`)
	src.Sh(`squash u`)
	clone.Allows(clone, "git fetch -q origin main; git branch -D u")
}

func TestAShallowCloneHidesNoAncestor(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	// The edit is in reach of main through the side branch, but the way there from main~3 is cut off.
	src.Sh(words + `edit 5 a; git branch side; undo HEAD; add f f; on side; add s s; on main; add m 1; add m 2; merge side`)
	clone := w.At("clone")
	clone.Sh(`git clone -q --depth 4 file://` + src.Dir + ` .; git switch -qc t main~3; edit 5 a; on main`)
	clone.Guarded().Refuses(clone, "git branch -D t")
}

// One branch is searched in less of history than several.
func TestOtherBranchesChangeNoVerdict(t *testing.T) {
	t.Parallel()
	src := testrepos.New(t).Init("src")
	src.Sh(`git branch old; add f 1; git mv f g; save move; drop g; add f 2; topic; drop f; on main; add g 3; squash; on old; add o o; on main`)
	if alone, among := checked(src, "t"), src.Try("guard", "check", "t", "old").Stdout; alone != proof.Content || !strings.HasPrefix(among, "t\tcontent") {
		t.Fatalf("alone the proof is %q, and among others:\n%s", alone, among)
	}
}

func TestAPartialCloneFetchesBlobsInOneGo(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`topic; edit 5 a; on main; for n in $(seq 10 30); do edit $n m; done; squash; edit 5 later; git config uploadpack.allowFilter true`)
	clone := w.At("clone")
	clone.Sh(`git clone -q --filter=blob:none file://` + src.Dir + ` .; git branch -q t origin/t; git branch -qdr origin/t`)
	if got := checked(clone, "t"); got != proof.Content {
		t.Fatalf("the proof is %q, want content", got)
	}
	// Two packs come from the clone. A few blobs may be fetched singly, but not the twenty of main's edits.
	clone.Sh(`[ "$(ls .git/objects/pack/*.pack | wc -l)" -le 7 ]`)
}

func TestAPartialCloneProvesAPlainSquashOffline(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`git config uploadpack.allowFilter true`)
	clone := w.At("clone")
	clone.Sh(`git clone -q --filter=blob:none file://` + src.Dir + ` .; topic; edit 5 a; edit 20 b; git push -q origin t; on main`)
	src.Sh(`squash; git branch -qD t; edit 30 m; edit 31 m; edit 32 m`)
	clone.Sh(`git pull -q --prune; git remote set-url origin "$PWD/../gone"`)
	if got := checked(clone, "t"); got != proof.Content {
		t.Fatalf("the proof is %q, want content", got)
	}
}

func TestDiffSettingsPlayNoPart(t *testing.T) {
	t.Parallel()
	src := testrepos.New(t).Init("src")
	src.Sh(words + `topic; edit 5 a; on main; edit 30 m; far 1900000000; squash; topic u; edit 9 '  x'; on main; edit 9 x
		echo '* -diff merge=union' >.git/info/attributes; git config diff.external false; git config diff.noprefix true
		git config i18n.logOutputEncoding UTF-16; mkdir sub`)
	inside := &testrepos.Repo{T: t, Dir: src.Path("sub"), Env: src.Env.With("GIT_LITERAL_PATHSPECS=1")}
	if squashed, other := checked(inside, "t"), checked(inside, "u"); squashed != proof.Content || other != "" {
		t.Fatalf("the proofs are %q and %q, want content and none", squashed, other)
	}
}
