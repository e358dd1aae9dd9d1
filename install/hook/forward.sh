
# No exec: this process shows AgentRelay that a command comes from the owner's hook.
[ -x "$next" ] || exit 0
"$next" "$@"
exit
