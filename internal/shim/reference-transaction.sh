case $1 in prepared | committed) ;; *) exit 0 ;; esac
dir=${GIT_COMMON_DIR:-${GIT_DIR:-.git}}
[ ! -f "$dir/commondir" ] || dir=$dir/../..
# The lines that were read go on as arguments, and the rest as input.
ask() { [ ! -x "$guard" ] || [ ! -s "$guard" ] || exec "$guard" hook reference-transaction "$@"; }
if [ "$1" = committed ]; then
	[ ! -s "$dir/guard/journal" ] || ask "$@"
	exit 0
fi
while read -r old new ref; do
	# The shell reads byte by byte, so guard is faster on a long transaction.
	[ $# -gt 8 ] || { set -- "$@" "$old $new $ref"; [ $# -le 8 ] || ask "$@"; }
	case "$new $ref" in
	ref:*" refs/heads/"*) ;;
	*[!0]*" refs/heads/"*) continue ;;
	# git sends zeros for any unchecked update, so zeros do not mean that the ref is new.
	*[!0]*" refs/tags/"* | *[!0]*" refs/archive/"*) now=$(git rev-parse -q --verify "$ref"); case $?$now in 1 | 0"$new") continue ;; esac ;;
	# Where refs are files, a deletion locks the ref and packed-refs, and the pruning of a packed ref only the ref.
	# The lock on a link is beside its target. Refs in reftable, or outside the git directory, have no lock here.
	*" refs/heads/"* | *" refs/tags/"* | *" refs/archive/"*) [ ! -e "$dir/$ref.lock" ] || [ -e "$dir/packed-refs.lock" ] || [ -h "$dir/packed-refs" ] || continue ;;
	*) continue ;;
	esac
	ask "$@"
	printf 'guard: refused to change %s: cannot run %s; put it back, or run guard install again\n' "$ref" "$guard" >&2
	exit 1
done
exit 0
