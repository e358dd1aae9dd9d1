#!/bin/sh
# Written by AgentRelay, hook format 1. Edits here are undone.
# Your own hooks, and Git LFS's, run from here: leave them where they were.
# To remove it: `agentrelay uninstall`, or delete the agentrelay folder in .git.
name=${0##*/} ours=${0%/*}
common=${ours%/agentrelay/hooks}

# Find the owner's hook. Git is asked only if its config may have changed.
hooks=@HOOKS@ known=@KNOWN@
[ "$common" = "$known" ] || known=
for file in @WATCHED@; do
	[ "$file" -nt "$common/agentrelay/survey.json" ] && known=
done
if [ -z "$known" ]; then
	hooks=$common/hooks
	while IFS= read -r dir; do
		case $dir in
		@RELATIVE@ | @PINNED@ | "(end)") ;;
		*) [ "$dir" -ef "$ours" ] || hooks=${dir:-/dev/null} ;;
		esac
	done <<-END
		$(git config --type=path --get-all core.hooksPath; echo "(end)")
	END
fi
next=$common/agentrelay/adopted/$name
[ -x "$next" ] || next=$hooks/$name
