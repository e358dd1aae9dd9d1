#!/bin/sh
# Runs the real go or node for a validator, so that tests are named and fresh.
here=${0%/*} name=${0##*/}
real=$(PATH=${PATH##*"$here":} && command -v "$name")
if [ -z "$real" ] || [ "$real" = "$0" ]; then
	echo "$name: command not found" >&2
	exit 127
fi

# The tests themselves get the real tools.
leave_path() {
	case $PATH in *"$here":*) PATH=${PATH%%"$here":*}${PATH#*"$here":} ;; esac
}

# Later flags win in go test, so the validator's own -count or -v stands.
verbose=-v
case " $* $GOFLAGS " in *" -json "*) verbose=-json ;; esac
case "$name $1 $2 $3" in
"go -C $2 test" | "go test -C $3")
	dir=$2
	[ "$1" = -C ] || dir=$3
	shift 3
	leave_path
	exec "$real" -C "$dir" test "$verbose" -count=1 "$@"
	;;
"go test -C="*) ;;
"go test "*)
	shift
	leave_path
	exec "$real" test "$verbose" -count=1 "$@"
	;;
esac

case "$name ${1##*/}" in
"node jest" | "node jest.js") flag=--verbose ;;
"node vitest" | "node vitest.mjs") flag=--reporter=verbose ;;
*) exec "$real" "$@" ;;
esac
leave_path
case " $* " in *" -- "* | *" --reporter"* | *" --verbose"*) exec "$real" "$@" ;; esac
exec "$real" "$@" "$flag"
