[ ! -x "$guard" ] || [ ! -s "$guard" ] || exec "$guard" hook pre-push "$@"
# Without guard, only what creates or fast-forwards goes on.
refuse() { printf 'guard: refused to %s: cannot run %s; put it back, or run guard install again\n' "$1" "$guard" >&2; exit 1; }
# git does not list what a mirror push deletes. GIT_CONFIG would make git config read another file.
[ "$(unset GIT_CONFIG; git config --bool "remote.$1.mirror")" != true ] || refuse mirror
# A hook manager may stand between git and this shell. macOS has no /proc, and a container may have no ps.
pid=$PPID
while [ "$pid" -gt 0 ]; do
	if [ -d "/proc/$pid" ]; then
		words=$(tr '\0' ' ' <"/proc/$pid/cmdline") && pid=$(sed -n 's/^PPid:[^0-9]*//p' "/proc/$pid/status")
	else
		words=$(ps -ww -o args= -p "$pid") && pid=$(ps -o ppid= -p "$pid") && pid=${pid##* }
	fi || refuse 'push what may be a mirror'
	case "$words " in *" --m "* | *" --mi "* | *" --mir "* | *" --mirr "* | *" --mirro "* | *" --mirror "*) refuse mirror ;; esac
	case /${words%% *} in */git | */git-push) break ;; esac
done
while read -r line; do
	# The first field is whatever the user typed, spaces included.
	old=${line##* }; line=${line% *}; ref=${line##* }; line=${line% *}; new=${line##* }
	case $new in *[!0]*) ;; *) refuse "delete $ref" ;; esac
	case $old in *[!0]*) ;; *) continue ;; esac
	case $ref in refs/tags/*) refuse "change $ref" ;; esac
	GIT_GRAFT_FILE=/dev/null/none git -c core.useReplaceRefs=false merge-base --is-ancestor "$old" "$new" 2>/dev/null || refuse "change $ref"
done
exit 0
