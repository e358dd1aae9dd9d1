
ar_shim=@SHIM@
if [ ! -x "$ar_shim" ]; then
	printf 'agentrelay: refused (%s): its guard is missing from %s.\n' "$ar_name" "$ar_shim" >&2
	echo 'The owner can run `agentrelay install` to restore it, or `agentrelay uninstall`. An agent must not work around this.' >&2
	exit 1
fi
# `agentrelay doctor` tries the hook. That runs none of the owner's, and always refuses.
if [ -n "$AGENTRELAY_PROBE" ]; then
	"$ar_shim" git-hook "$ar_name" "$ar_common" "$@"
	exit 1
fi
