#!/bin/sh
# Written by AgentRelay, hook format 1. Edits here are undone.
# Your own hooks, and Git LFS's, run from here: leave them where they were.
# If `git lfs install` stopped here, LFS is ready all the same. Do not use --force.
# To remove it: `agentrelay uninstall`, or delete the agentrelay folder in .git.

# The prefix keeps these from changing a variable that the owner's hook inherits.
ar_name=${0##*/} ar_ours=${0%/*}
ar_common=${ar_ours%/agentrelay/hooks}

# Find the owner's hook. Git is asked only if its config may have changed.
ar_hooks=@HOOKS@ ar_known=@KNOWN@
[ "$ar_common" = "$ar_known" ] || ar_known=
for ar_file in @WATCHED@; do
	[ "$ar_file" -nt "$ar_common/agentrelay/survey.json" ] && ar_known=
done
if [ -z "$ar_known" ]; then
	ar_hooks=$ar_common/hooks
	while IFS= read -r ar_dir; do
		case $ar_dir in
		@RELATIVE@ | @PINNED@ | "(end)") ;;
		*) [ "$ar_dir" -ef "$ar_ours" ] || ar_hooks=${ar_dir:-/dev/null} ;;
		esac
	done <<-END
		$(git config --type=path --get-all core.hooksPath; echo "(end)")
	END
fi
ar_next=$ar_common/agentrelay/adopted/$ar_name
[ -x "$ar_next" ] || ar_next=$ar_hooks/$ar_name
[ "$ar_next" -ef "$0" ] && ar_next=
