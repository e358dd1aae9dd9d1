complete -c agentrelay -a '(env COMP_LINE=(commandline -cp) agentrelay)'
