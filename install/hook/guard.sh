
shim=@SHIM@
if [ ! -x "$shim" ]; then
	printf 'agentrelay: refused (%s): its guard is missing from %s.\n' "$name" "$shim" >&2
	echo 'The owner can run `agentrelay install` to restore it, or `agentrelay uninstall`. An agent must not work around this.' >&2
	exit 1
fi
# `agentrelay doctor` tries the hook. The guard then refuses, whatever else is true.
[ -z "$AGENTRELAY_PROBE" ] || exec "$shim" git-hook "$name" "$common" "$@"
