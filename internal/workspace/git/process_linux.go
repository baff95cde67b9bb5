package git

import "syscall"

// dieWithParent keeps git from the terminal's Ctrl-C, which is Pawl's to
// handle, and from writing on after Pawl has been killed and its locks are gone.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
