package execwatch

// Install returns [ErrUnsupported].
func Install() (listener int, err error) { return -1, ErrUnsupported }

// Serve returns at once, since there can be no listener.
func Serve(int, Judge) {}
