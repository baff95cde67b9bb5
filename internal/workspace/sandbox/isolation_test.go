package sandbox_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
)

// everySandbox runs a test under bubblewrap, and under each version of Landlock that the kernel can play.
func everySandbox(t *testing.T, test func(t *testing.T, s sandbox.Sandbox)) {
	t.Helper()
	t.Run("bubblewrap", func(t *testing.T) { test(t, sandboxtest.Need(t, sandbox.Bubblewrap)) })
	newest := sandboxtest.Need(t, sandbox.Landlock)
	for abi := sandbox.OldestABI; abi <= newest.ABI; abi++ {
		t.Run(fmt.Sprint("landlock-", abi), func(t *testing.T) { test(t, sandbox.Sandbox{Kind: sandbox.Landlock, ABI: abi}) })
	}
}

// python returns a command that runs a program with the system's Python.
func python(t *testing.T, program string, args ...string) sandbox.Command {
	t.Helper()
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		fixture.Skip(t, "python3", err)
	}
	c := shell(t, "")
	c.Argv = append([]string{"/usr/bin/python3", "-c", program}, args...)
	return c
}

// listen starts a server outside the sandbox, and counts the connections that it gets.
func listen(t *testing.T, network, address string, calls *atomic.Int64) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), network, address)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			calls.Add(1)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestOnlyWhatIsGrantedCanBeReadOrWritten(t *testing.T) {
	home := t.TempDir()
	tools := t.TempDir()
	cache := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("DECOY_TOKEN", "decoy-in-the-environment")
	decoy := filepath.Join(home, "decoy")
	require.NoError(t, os.WriteFile(decoy, []byte("decoy-in-the-home"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(tools, "tool"), []byte("readable"), 0o644))
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		try := func(script string) (sandbox.Exit, string) {
			c := shell(t, script)
			c.ReadOnly = []string{tools}
			c.Writable = []string{cache}
			return run(t, s, c)
		}
		exit, out := try("cat " + tools + "/tool && : > a && : > ~/b && : > $TMPDIR/c && mv a " + cache + "/d")
		require.Zero(t, exit.Code, out)
		require.Equal(t, "readable", out)
		require.FileExists(t, filepath.Join(cache, "d"))

		for _, script := range []string{"cat " + decoy, "cat ~/decoy", "ln -s " + decoy + " link; cat link", "env"} {
			_, out := try(script)
			require.NotContains(t, out, "decoy-in-the", script)
		}
		for _, path := range []string{decoy, home + "/new", tools + "/tool", tools + "/new"} {
			exit, _ := try("echo changed > " + path)
			require.NotZero(t, exit.Code, path)
		}
		c := shell(t, "echo changed > ../beside")
		run(t, s, c)
		require.NoFileExists(t, filepath.Join(c.Draft, "..", "beside"))
	})
}

const callOutside = `
import socket, sys
tcp, udp, named, abstract = sys.argv[1:]
def attempt(family, kind, address):
    try:
        s = socket.socket(family, kind)
        s.connect(address)
        s.send(b"x")
        if kind == socket.SOCK_DGRAM:
            s.settimeout(1)
            s.recv(1)
        print("reached")
    except (ConnectionRefusedError, FileNotFoundError):
        print("nobody")
attempt(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", int(tcp.split(":")[1])))
attempt(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", int(udp.split(":")[1])))
attempt(socket.AF_UNIX, socket.SOCK_STREAM, named)
attempt(socket.AF_UNIX, socket.SOCK_STREAM, "\0" + abstract[1:])
print(*[name for _, name in socket.if_nameindex() if name.startswith(("lo", "eth", "en", "wl"))])
`

func TestACommandReachesNoListenerOutside(t *testing.T) {
	var calls atomic.Int64
	tcp := listen(t, "tcp", "127.0.0.1:0", &calls)
	named := listen(t, "unix", filepath.Join(t.TempDir(), "s"), &calls)
	abstract := listen(t, "unix", "@pawl-test-"+nap(), &calls)
	udp, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()

	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		_, out := run(t, s, python(t, callOutside, tcp, udp.LocalAddr().String(), named, abstract))
		require.Equal(t, "nobody\nnobody\nnobody\nnobody\nlo\n", out)
		require.Zero(t, calls.Load())
	})
}

const useOwnThings = `
import multiprocessing, os, pty, socket, sys
for family, address in [(socket.AF_INET, ("127.0.0.1", int(sys.argv[1].split(":")[1]))), (socket.AF_UNIX, "/tmp/s")]:
    server = socket.socket(family)
    server.bind(address)
    server.listen()
    socket.socket(family).connect(address)
multiprocessing.Lock()
open("/dev/shm/segment", "w").write("x")
open("/tmp/by-name", "w").write("x")
main, follower = pty.openpty()
os.write(os.open(os.ttyname(follower), os.O_WRONLY), b"x")
assert os.read(main, 1) == b"x"
open("/proc/self/status").read()
open("made", "w").close()
os.chmod("made", 0o700)
os.utime("made", (1, 1))
print(os.getcwd(), os.listdir("/dev/shm"))
`

func TestACommandHasItsOwnPortsSharedMemoryTerminalsAndTmp(t *testing.T) {
	taken := listen(t, "tcp", "127.0.0.1:0", new(atomic.Int64))
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		c := python(t, useOwnThings, taken)
		c.MountAt = t.TempDir()
		_, out := run(t, s, c)
		require.Equal(t, c.MountAt+" ['segment']\n", out)
		require.FileExists(t, filepath.Join(c.Draft, "made"))
		require.NoFileExists(t, filepath.Join(c.MountAt, "made"))
	})
}

func TestACommandNeitherSeesNorTouchesOtherProcesses(t *testing.T) {
	length := nap()
	other := exec.CommandContext(t.Context(), "sleep", length)
	require.NoError(t, other.Start())
	t.Cleanup(func() { _ = other.Wait() })
	limitsFile := fmt.Sprintf("/proc/%d/limits", other.Process.Pid)
	limits, err := os.ReadFile(limitsFile)
	require.NoError(t, err)

	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		_, out := run(t, s, shell(t, "cat /proc/[0-9]*/cmdline"))
		require.NotContains(t, out, length)
		run(t, s, shell(t, fmt.Sprintf("prlimit --pid %d --nofile=7:7; kill -9 %[1]d", other.Process.Pid)))
		now, err := os.ReadFile(limitsFile)
		require.NoError(t, err)
		require.Equal(t, string(limits), string(now))
		require.True(t, napping(t, length))
	})
}

func TestACommandChangesNoModeOrTimeOutsideItsFolders(t *testing.T) {
	granted := fixture.Dir(t, fixture.Files{"tool": "readable"})
	hidden := fixture.Dir(t, fixture.Files{"diary": "private"})
	files := []string{filepath.Join(granted, "tool"), filepath.Join(hidden, "diary")}
	before := describe(t, files)
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		c := shell(t, `for f; do ln -sf "$f" link; chmod 777 "$f" link; touch -d 2001-01-01 "$f"; truncate -s 0 "$f"; done`)
		c.Argv = append(append(c.Argv, "sh"), files...)
		c.ReadOnly = []string{granted}
		run(t, s, c)
		require.Equal(t, before, describe(t, files))
	})
}

// Only its owner can change a file's mode, and only on a mount that can be written.
const listChangeable = `
import os, sys
for name in sys.argv[1:]:
    try:
        if os.stat(name).st_uid == os.getuid() and not os.statvfs(name).f_flag & os.ST_RDONLY:
            print(name)
    except PermissionError:
        pass
`

// These files are the machine's, so the test only looks at how they are mounted. The command's own folder shows that the look can tell.
func TestTheMachinesDevicesAndProcAreMountedSoThatNoModeCanChange(t *testing.T) {
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		_, out := run(t, s, python(t, listChangeable, "/dev/null", "/dev/stdin", "/proc/version", "/proc/1/exe", "."))
		require.Equal(t, ".\n", out)
	})
}

func describe(t *testing.T, files []string) (descriptions []string) {
	for _, name := range files {
		info, err := os.Stat(name)
		require.NoError(t, err)
		descriptions = append(descriptions, fmt.Sprint(info.Mode(), info.Size(), info.ModTime()))
	}
	return descriptions
}

func TestADoorLeadsToPawlAndIsClosedWithTheCommand(t *testing.T) {
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		var closed atomic.Int64
		door := func(address string) sandbox.Door {
			return sandbox.Door{Address: address, Serve: func(listener net.Listener) {
				defer closed.Add(1)
				for {
					conn, err := listener.Accept()
					if err != nil {
						return
					}
					_ = conn.SetDeadline(time.Now().Add(time.Minute))
					line, _ := bufio.NewReader(conn).ReadString('\n')
					_, _ = io.WriteString(conn, address+" heard "+line)
					conn.Close()
				}
			}}
		}
		c := shell(t, "")
		const script = `ls /proc/self/fd; for port in 4001 4002; do exec 9<>/dev/tcp/127.0.0.1/$port; echo hello >&9; cat <&9; done`
		c.Argv = []string{"bash", "-c", script}
		c.Doors = []sandbox.Door{door("127.0.0.1:4001"), door("127.0.0.1:4002")}
		_, out := run(t, s, c)
		files, heard, _ := strings.Cut(out, "127.")
		require.Equal(t, "0\n1\n2\n3\n", files, "the command has none of the helpers' files")
		require.Equal(t, "0.0.1:4001 heard hello\n127.0.0.1:4002 heard hello\n", heard)
		require.Equal(t, int64(2), closed.Load())
	})
}

func TestACommandGetsNoFileThatPawlInherited(t *testing.T) {
	// Unlike the files that Go opens, this one is passed on to every child.
	inherited, err := syscall.Open(t.TempDir(), syscall.O_RDONLY, 0)
	require.NoError(t, err)
	defer syscall.Close(inherited)
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		_, out := run(t, s, shell(t, "ls /proc/self/fd"))
		require.Equal(t, "0\n1\n2\n3\n", out)
	})
}

func TestAVersionOfLandlockThatIsTooOldRunsNothing(t *testing.T) {
	sandboxtest.Need(t, sandbox.Landlock)
	c := shell(t, ": > ran")
	_, err := sandbox.Sandbox{Kind: sandbox.Landlock, ABI: sandbox.OldestABI - 1}.Run(t.Context(), c)
	require.ErrorContains(t, err, "Linux 5.19")
	require.NoFileExists(t, filepath.Join(c.Draft, "ran"))
}

// This makes a socket and calls nothing. The error shows that the filter refused it, and not a kernel that lacks the family.
const makeVsock = `
import errno, socket
try:
    socket.socket(socket.AF_VSOCK)
except OSError as error:
    print(errno.errorcode[error.errno])
`

func TestACommandCannotMakeASocketToTheHostOfItsVirtualMachine(t *testing.T) {
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) {
		_, out := run(t, s, python(t, makeVsock))
		require.Equal(t, "ENOSYS\n", out)
	})
}

func TestTheTrialPassesOnlyASandboxThatHolds(t *testing.T) {
	everySandbox(t, func(t *testing.T, s sandbox.Sandbox) { require.NoError(t, s.Prove(t.Context())) })
	require.EqualError(t, sandbox.Sandbox{Kind: sandbox.None}.Prove(t.Context()), "it failed its trial ("+
		"a command read a file outside its folders; a command could write a file outside its folders; "+
		"a command reached a listener that is not its own)")
}
