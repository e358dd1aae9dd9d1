# Written by AgentRelay. Edits here are undone.
# Every hook in its folder reads this file, so $0 is that hook. The prefix keeps
# these names from changing a variable that the owner's hook inherits.
ar_name=${0##*/} ar_ours=${0%/*} ar_common=${0%/agentrelay/*} ar_shim=@SHIM@
ar_survey=$ar_common/agentrelay/survey.json

# ar_intact succeeds if nobody has touched the guard $1 since the last repair.
ar_intact() { [ -x "$ar_ours/$1" ] && [ ! -e "$ar_ours/$1.old" ] && [ ! "$ar_ours/$1" -nt "$ar_survey" ]; }

# ar_complete succeeds if git would run each hook that the owner has.
ar_complete() {
	for ar_file in @OPTIONAL@; do
		[ ! -x "$ar_hooks/$ar_file" ] || [ -e "$ar_ours/$ar_file" ] || return
	done
}

# ar_mend has the daemon repair the hooks, if they need it.
ar_mend() {
	ar_intact pre-push && ar_intact pre-commit && ar_complete ||
		"$ar_shim" git-hook repair "$ar_common" </dev/null >/dev/null 2>&1
}

# ar_owners runs the owner's hook, which may be an installer's that installs itself
# again. No exec: this process shows AgentRelay that a command comes from that hook.
ar_owners() {
	ar_status=0
	[ -z "$ar_next" ] || "$ar_next" "$@" || ar_status=$?
	ar_mend
	return $ar_status
}

case $ar_name in pre-commit | pre-push)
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
esac

# Find the owner's hook. Git is asked only if its config may have changed.
ar_hooks=@HOOKS@ ar_known=@KNOWN@
[ "$ar_common" = "$ar_known" ] || ar_known=
for ar_file in @WATCHED@; do
	[ "$ar_file" -nt "$ar_survey" ] && ar_known=
done
if [ -z "$ar_known" ]; then
	ar_hooks=$ar_common/hooks
	while IFS= read -r ar_dir; do
		case $ar_dir in
		@RELATIVE@ | @PINNED@ | "(end)") ;;
		*) [ "$ar_dir" -ef "$ar_common/agentrelay/hooks" ] || ar_hooks=${ar_dir:-/dev/null} ;;
		esac
	done <<-END
		$(git config --type=path --get-all core.hooksPath; echo "(end)")
	END
fi
ar_next=$ar_common/agentrelay/adopted/$ar_name
[ -x "$ar_next" ] || ar_next=$ar_hooks/$ar_name
[ -x "$ar_next" ] && [ ! "$ar_next" -ef "$ar_common/agentrelay/hooks/$ar_name" ] || ar_next=

case $ar_name in
pre-commit)
	# The owner's hook goes first, since it may stage files.
	ar_owners "$@" || exit
	exec "$ar_shim" git-hook "$ar_name" "$ar_common" "$@"
	;;
pre-push)
	# Git LFS adds its hook by itself, but may have taken another folder for the owner's.
	# Without it, a push would leave the large files behind.
	if [ -z "$ar_next" ] && [ -d "$ar_common/lfs/objects" ] && [ "$ar_hooks" != /dev/null ] && command -v git-lfs >/dev/null; then
		ar_lfs() { git lfs pre-push "$@"; }
		ar_next=ar_lfs
	fi
	# The guard goes first, since the owner's hook may upload. It hands stdin back.
	ar_refs=$("$ar_shim" git-hook "$ar_name" "$ar_common" "$@") || exit
	if [ -z "$ar_refs" ]; then
		ar_owners "$@" </dev/null
	else
		ar_owners "$@" <<-END
			$ar_refs
		END
	fi
	;;
*) ar_owners "$@" ;;
esac
exit
