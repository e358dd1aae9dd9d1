#compdef agentrelay
local -a found
found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" agentrelay)"})
compadd -a found || _files
