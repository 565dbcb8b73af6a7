[ ! -x "$guard" ] || [ ! -s "$guard" ] || exec "$guard" pre-receive
printf 'guard: refused the push: the server cannot run %s; its admin must put it back\n' "$guard" >&2
exit 1
