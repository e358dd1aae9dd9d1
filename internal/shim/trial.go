package shim

import "strings"

// TrialArgs returns the arguments with which a shimmed tool does nothing.
func TrialArgs(tool string) []string {
	if strings.HasSuffix(tool, "sh") {
		return []string{"-c", "true"}
	}
	return []string{"--help"}
}
