package action

// Git describes an action on a repository.
type Git struct {
	// Dir is the folder that git looks for the repository from.
	Dir string
}
