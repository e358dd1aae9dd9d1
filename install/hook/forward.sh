
# No exec: this process shows AgentRelay that a command comes from the owner's hook.
[ -x "$ar_next" ] || exit 0
"$ar_next" "$@"
exit
