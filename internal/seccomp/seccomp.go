// Package seccomp builds and installs filters on system calls, on Linux.
//
// A filter is classic BPF that is run on each call. Its first return decides:
//
//	When(Arch, unix.AUDIT_ARCH_X86_64, When(Call, 250, Deny(unix.ENOSYS))...)
package seccomp
