package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
)

// scene makes a home directory with two clones in it, and returns it with a way to read a command in the one named src.
func scene(t testing.TB) (home string, read func(string) Script) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for path, content := range map[string]string{
		"src/.git/HEAD": "", "src/.git/objects/ab/cd": "", "src/.env": "", "src/a.txt": "", "src/b c.txt": "", "src/lib/x.pyc": "",
		"src/wipe.sh":      "#!/bin/sh\ncd \"$(dirname \"$0\")/lib\"\ngit clean -fdx\nif [ -n \"$1\" ]; then rm \"$1\"; fi\n",
		"src/wipe.py":      "import shutil\nshutil.rmtree('../other')\n",
		"src/Makefile":     "test:\n\t$(GO) test ./...\nfresh: tidy\n\t@echo done\ntidy:\n\t-$(RM) -r \\\n\t  lib\n",
		"src/package.json": `{"scripts": {"test": "jest", "prereset": "git clean -fdx", "reset": "npm run reset"}}`,
		"other/.git/HEAD":  "", "other/notes": "",
	} {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../other", filepath.Join(home, "src/link")); err != nil {
		t.Fatal(err)
	}
	return home, func(text string) Script { return Read(text, filepath.Join(home, "src"), git.Env{"HOME=" + home}) }
}

func TestCalls(t *testing.T) {
	home, read := scene(t)
	// Each call is written DIR: WORDS, with ? for what is unknown and (doubtful) after such a call.
	for text, want := range map[string]string{
		`"g"\it  'a b' $'c\x64'`:                                 "src: git a b cd",
		`cd lib && x; (cd ..; y); z`:                             "src/lib: x; src: y; src/lib: z",
		`pushd ~/other; x; popd; y; cd; z; cd -; w`:              "other: x; src: y; ~: z; src: w",
		`cd lib | x; cd lib & y`:                                 "src: x; src: y",
		`cd missing && x; y`:                                     "src: y",
		`cd missing || exit; x`:                                  "",
		`set -e; cd missing; x`:                                  "",
		`mkdir new; cd new; x`:                                   "src: mkdir new; src/new: x",
		`cd "$UNSET"; x; cd $HOME/other; y`:                      "?: x; other: y",
		`x || cd lib; y`:                                         "src: x; src: y",
		`if x; then cd lib; else y; fi; z`:                       "src: x; src: y; src/lib: z",
		`if x; then exit; y; fi; z`:                              "src: x; src: z",
		`x || exit 1; y`:                                         "src: x; src: y",
		`d=lib; x $d/* "$PWD" ${e:-f} $e {1,2}`:                  "src: x lib/x.pyc ~/src f ? 1 2",
		`GLOBIGNORE='.git:*.txt'; x *v .g* *.txt`:                "src: x .env .git a.txt b c.txt",
		`x *.txt '*.txt' .e*; shopt -s dotglob; y *v`:            "src: x a.txt b c.txt *.txt .env; src: y .env",
		`a=(1 2); a+=(3); x "${a[@]}"`:                           "src: x 1 2 3",
		`env -C lib A=1 sudo -u me timeout -k 1 5 x`:             "src/lib: x",
		`time command nohup nice -n 3 /bin/x -v`:                 "src: x -v",
		`command -v x`:                                           "",
		`bash -euo pipefail -c 'cd lib; x $1' _ one; y`:          "src/lib: x one; src: y",
		`eval "cd lib;" x; y`:                                    "src/lib: x; src/lib: y",
		"sh <<EOF\nx\nEOF":                                       "src: x",
		"cat >s <<'EOF'\nx $1\nEOF\nsh s one":                    "src: cat; src: x one",
		"x -m \"$(cat <<'EOF'\nrm -r $(y)\nEOF\n)\"":             "src: cat; src: x -m rm -r $(y)",
		`f() { x "$@"; }; g() { y; }; f 1 2`:                     "src: x 1 2",
		`for d in lib ../other; do (cd $d; x); done`:             "src/lib: x; other: x",
		`for f (1 2) x $f; foreach f (3) y $f; end`:              "src: x 1; src: x 2; src: y 3",
		`for k v in 1 2 3; do x $k "-$v"; done`:                  "src: x 1 -2; src: x 3 -",
		`() { x $1 } 1; function f g { y $1 }; g 2`:              "src: x 1; src: y 2",
		`{ x } always { y }; repeat 2 z`:                         "src: x; src: y; src: z",
		`for f in 1 2; do [ $f = 1 ] || x $f; done`:              "src: [ 1 = 1 ] (doubtful); src: x 1 (doubtful); src: [ 2 = 1 ] (doubtful); src: x 2 (doubtful)",
		`printf '%s\n' 1 2 | while read f; do x $f; done`:        `src: printf %s\n 1 2; src: x 1; src: x 2`,
		`echo 1 2 | xargs -n1 x; y | xargs -I% z %/a`:            "src: echo 1 2; src: x 1 2; src: y; src: z ?/a",
		`cd lib; x $(git rev-parse --show-toplevel)`:             "src/lib: git rev-parse --show-toplevel; src/lib: x ~/src",
		`[[ $(x) ]]; y <(z)`:                                     "src: x; src: z; src: y /dev/fd/63",
		`find . -name '*.pyc' -delete`:                           "src: find .; src: rm -d -- ./lib/x.pyc ?",
		`find . -name '*.pyc' -mtime +1 -delete`:                 "src: find .; src: rm -d -- ?",
		`find .. -path ../src -prune -o -name .git -exec x {} +`: "src: find ..; src: x ../other/.git ?",
		`find lib -type f -print0 | xargs -0 x`:                  "src: x lib/x.pyc ?",
		`ssh host git push`:                                      "src: ssh host git push; src: git push (doubtful)",
		`./wipe.sh f`:                                            "src: wipe.sh f; src: dirname ./wipe.sh; src/lib: git clean -fdx; src/lib: [ -n f ]; src/lib: rm f (doubtful)",
		`make fresh`:                                             "src: make fresh; src: echo done; src: rm -r lib (doubtful)",
		`make -n fresh`:                                          "src: make -n fresh; src: echo done (doubtful); src: rm -r lib (doubtful)",
		`npm run test; npm view test`:                            "src: npm run test; src: jest; src: npm view test; src: jest (doubtful)",
		`python3 -c "import os; os.system('x')"`:                 "src: python3 -c import os; os.system('x'); src: x",
		`python3 -c "if 0: y; os.system('x')"`:                   "src: python3 -c if 0: y; os.system('x')",
		`x; if ((`:                                               "",
	} {
		var calls []string
		for _, c := range read(text).Calls {
			call := strings.TrimPrefix(c.Dir, home+"/") + ": " + strings.Join(append([]string{c.Program}, c.Args...), " ")
			if c.Doubtful {
				call += " (doubtful)"
			}
			calls = append(calls, call)
		}
		if got := strings.NewReplacer(home, "~", unknown, "?").Replace(strings.Join(calls, "; ")); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	_, read := scene(t)
	for text, want := range map[string]string{
		`A=1 x`: "1", `A=1; x`: "", `A=1 y; x`: "", `A=1; export A; x`: "1", `export A=1; A=2; x`: "2", `declare -x A=1; sh -c x`: "1",
		`export A=1; unset A; x`: "", `A=1 env -u A x`: "", `A=1 env -i x`: "", `(export A=1); x`: "", `export "A=1"; x`: "1",
	} {
		calls := read(text).Calls
		if got := calls[len(calls)-1].Env.Value("A"); got != want {
			t.Errorf("%s: A is %q, want %q", text, got, want)
		}
	}
}

func TestReach(t *testing.T) {
	home, read := scene(t)
	for text, want := range map[string]string{
		`ls; true; cat .env | grep x 2>&1 >/dev/null; git -C ../other log; sed -n 1p .env; find . -exec grep x {} +`: "",
		`go test ./...`:                                  "src",
		`make; make test; npm test`:                      "src",
		`git commit -qam 'git clean; rm -r lib'`:         "src",
		`echo >.env`:                                     "src/.env",
		`sed -i s/a/b/ .env`:                             "src src/.env",
		`rm link/notes`:                                  "other/notes src",
		`x link/../other --out=a.txt`:                    "other src src/a.txt",
		`python3 -c "open('b c.txt', 'w')"`:              "src src/b c.txt",
		"node <<EOF\nwrite(\".env\", 1 / 2)\nEOF":        "src src/.env",
		`git -C ../other clean -fdx`:                     "other/**",
		`git --git-dir=../other/.git stash -a`:           "other/** other/.git/** src/**",
		`git wipe`:                                       "src/**",
		`cd lib; git stash -a`:                           "src/** src/lib/**",
		`cd "$(x)"; git clean -fdx`:                      "src/**",
		`rm -rf lib`:                                     "src src/lib/**",
		`cd ..; x; rm -rf src/lib`:                       "~ src/lib/**",
		`rm ../other/$X`:                                 "other/** src/**",
		`mv lib old`:                                     "src src/lib/**",
		`cp a.txt ~; mv .env ..`:                         "~ src src/.env src/a.txt",
		`cp -r /nowhere/other ~`:                         "~ other/** src",
		`cp -t ../other lib/notes`:                       "other other/notes/** src",
		`cp -r lib/. ../other`:                           "other/** src src/lib",
		`find ../other -mtime 1 -delete`:                 "other/** src/**",
		`rsync -a --delete lib/ link/`:                   "other/** src src/lib/**",
		`uv run python wipe.py`:                          "other/** src/** src/wipe.py/**",
		`cd lib; ./tool`:                                 "src/** src/lib",
		`cd ..; ./tool`:                                  "~",
		`python3 a.txt`:                                  "src/** src/a.txt",
		`python3 -m pytest a.txt`:                        "src src/a.txt",
		`python3 -c "[open(f, 'w') for f in glob('*')]"`: "src/**",
		`ls -d ../oth* | sort -r | xargs -I{} git -C {} checkout .`: "other src/**",
		`sh wipe.sh`:               "src/** src/lib/**",
		`make fresh`:               "src src/lib/**",
		`npm run reset`:            "src/**",
		`rm ../other/notes; if ((`: "other/notes/** src/**",
		`f() { f; }; f`:            "src/**",
	} {
		reach := read(text).Reach()
		var got []string
		for _, path := range reach.Paths {
			switch {
			case slices.Contains(reach.Subtrees, path):
				path += "/**"
			case path == home:
				path = "~"
			}
			got = append(got, path)
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), home+"/", ""); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	_, read := scene(t)
	for name, text := range map[string]string{
		"long":   strings.Repeat("x", maxCode+1),
		"deep":   strings.Repeat("( ", 200) + "x" + strings.Repeat(" )", 200),
		"sums":   "x $((" + strings.Repeat("(", maxOpen) + "1" + strings.Repeat(")", maxOpen) + "))",
		"calls":  strings.Repeat("x;", maxCalls+1),
		"braces": "x {1..1000}{1..1000}; y",
	} {
		if script := read(text); len(script.Reach().Subtrees) == 0 || len(script.Calls) > maxCalls {
			t.Errorf("%s: %d calls, which sweep %v", name, len(script.Calls), script.Reach().Subtrees)
		}
	}
	if calls := read(strings.Repeat("x && ", 200) + "y").Calls; len(calls) != 201 {
		t.Errorf("a long chain has %d calls", len(calls))
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`cd lib && A=1 env -u B git -C .. -c a=b push -f "$@" >out 2>&1`, "sh <<EOF\nrm -r $(pwd)/{a,b}* ${x:-y}\nEOF",
		`find . ! \( -name a -o -type d \) -exec sh -c 'rm $1' _ {} \; | xargs -I{} mv {} x`, `make -C . fresh; npm run reset`,
		`f() { local a=(1 2); for i; do printf %s $i | while read x; do eval $x; done; done; }; f 1`, `for f (a b) rm $f`,
		`for k v in a b c; () { rm ${(f)k} $v[1] ${v:h} *(.) } $k; { a } always { b }; repeat 2 { c &| }; function f g { d }`,
		`python3 -c "import os; os.system('git -c a=b --config-env c=D push')"`,
	} {
		f.Add(seed)
	}
	_, read := scene(f)
	f.Fuzz(func(t *testing.T, text string) {
		script := read(text)
		for _, c := range script.Calls {
			if g, isGit := c.Git(); isGit && isKnown(g.Dir) && !filepath.IsAbs(g.Dir) || isKnown(c.Dir) && !filepath.IsAbs(c.Dir) {
				t.Errorf("%s runs in %q", c.Program, c.Dir)
			}
		}
		for _, path := range script.Reach().Paths {
			if !filepath.IsAbs(path) || !isKnown(path) {
				t.Errorf("path %q", path)
			}
		}
	})
}
