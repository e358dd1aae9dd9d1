
# A merge or a rebase has no pre-commit, at which the owner's new hooks would be chained.
case $ar_name in pre-merge-commit | pre-rebase)
	for ar_file in prepare-commit-msg commit-msg post-commit post-checkout; do
		[ ! -x "$ar_hooks/$ar_file" ] || [ -e "$ar_ours/$ar_file" ] || cp "$0" "$ar_ours/$ar_file" 2>/dev/null
	done
esac
# No exec: this process shows AgentRelay that a command comes from the owner's hook.
[ -x "$ar_next" ] || exit 0
"$ar_next" "$@"
exit
