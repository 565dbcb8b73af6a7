[ ! -x "$guard" ] || [ ! -s "$guard" ] || exec "$guard" hook pre-push "$@"
# Without guard, only what creates or fast-forwards goes on.
refuse() { printf 'guard: refused to %s: cannot run %s; put it back, or run guard install again\n' "$1" "$guard" >&2; exit 1; }
[ "$(git config --bool "remote.$1.mirror")" != true ] || refuse mirror
! grep -qs -e --m "/proc/$PPID/cmdline" || refuse mirror
while read -r line; do
	# The first field is whatever the user typed, spaces included.
	old=${line##* }; line=${line% *}; ref=${line##* }; line=${line% *}; new=${line##* }
	case $new in *[!0]*) ;; *) refuse "delete $ref" ;; esac
	case $old in *[!0]*) ;; *) continue ;; esac
	case $ref in refs/tags/*) refuse "change $ref" ;; esac
	GIT_GRAFT_FILE=/dev/null/none git -c core.useReplaceRefs=false merge-base --is-ancestor "$old" "$new" 2>/dev/null || refuse "change $ref"
done
exit 0
