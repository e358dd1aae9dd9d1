
# The owner's hook goes first, since it may stage files.
if [ -x "$next" ]; then
	"$next" "$@" || exit
fi
exec "$shim" git-hook "$name" "$common" "$@"
