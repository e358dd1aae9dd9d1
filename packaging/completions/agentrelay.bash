complete -o default -C agentrelay agentrelay
