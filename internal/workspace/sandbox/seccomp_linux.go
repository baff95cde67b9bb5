package sandbox

import (
	"encoding/binary"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A network namespace does not confine sockets of the family AF_VSOCK, through which a virtual machine reaches the
// servers of its host. So a seccomp filter refuses to make them. It refuses io_uring too, which can make any socket.

// convention is one way of calling the kernel. A machine has its own, and that of the 32-bit programs which it can run.
type convention struct {
	arch   uint32
	socket uint32
	// socketcall is the number of the older call that stands for all those about sockets, or 0 if there is none.
	socketcall uint32
}

var conventions = map[string][]convention{
	"amd64": {{arch: unix.AUDIT_ARCH_X86_64, socket: 41}, {arch: unix.AUDIT_ARCH_I386, socket: 359, socketcall: 102}},
	"arm64": {{arch: unix.AUDIT_ARCH_AARCH64, socket: 198}, {arch: unix.AUDIT_ARCH_ARM, socket: 281}},
}

const (
	// These are the offsets in the kernel's struct seccomp_data, on a little-endian machine.
	callOffset          = 0
	archOffset          = 4
	firstArgumentOffset = 16

	ioUringSetup = 425
	// x32Bit is set in the number of a call from a program that has 32-bit pointers on amd64.
	x32Bit = 0x40000000
	// makeSocket is the first argument with which socketcall makes one. Its family is then out of a filter's sight.
	makeSocket = 1
)

// socketFilter returns the filter's program. On a kind of machine that Pawl is not built for, it refuses nothing.
func socketFilter() (program []unix.SockFilter) {
	for _, c := range conventions[runtime.GOARCH] {
		rules := refuseCall(ioUringSetup)
		rules = append(rules, refuseCallWith(c.socket, unix.AF_VSOCK)...)
		if c.socketcall != 0 {
			rules = append(rules, refuseCallWith(c.socketcall, makeSocket)...)
		}
		program = append(program, load(archOffset), skipUnless(c.arch, len(rules)))
		program = append(program, rules...)
	}
	return append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
}

// refusal answers as a kernel does that lacks the call, since programs are ready for that.
var refusal = unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}

var dropX32Bit = unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: ^uint32(x32Bit)}

func refuseCall(number uint32) []unix.SockFilter {
	return []unix.SockFilter{load(callOffset), dropX32Bit, skipUnless(number, 1), refusal}
}

func refuseCallWith(number, firstArgument uint32) []unix.SockFilter {
	return []unix.SockFilter{
		load(callOffset), dropX32Bit, skipUnless(number, 3),
		load(firstArgumentOffset), skipUnless(firstArgument, 1), refusal,
	}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// skipUnless passes over some instructions unless what was last loaded is a value.
func skipUnless(value uint32, count int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jf: uint8(count)}
}

// filterThread applies the filter to this thread and what it starts. The thread must have given up new privileges.
func filterThread() error {
	filter := socketFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

// openFilter returns a pipe from which bubblewrap can read the filter.
func openFilter() (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	return reader, binary.Write(writer, binary.NativeEndian, socketFilter())
}
