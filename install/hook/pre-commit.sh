
# The owner's hook goes first, since it may stage files.
if [ -x "$ar_next" ]; then
	"$ar_next" "$@" || exit
fi
exec "$ar_shim" git-hook "$ar_name" "$ar_common" "$@"
