package proc

// ReleaseProgram does nothing on this system.
func ReleaseProgram() {}
