package main

// unitCommands gate, record and take back an agent's work.
type unitCommands struct{}
