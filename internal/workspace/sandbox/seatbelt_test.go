package sandbox

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProfileTakesPathsAsParametersAndPutsInnerFoldersLast(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	draft := filepath.Join(top, `a")) (allow default) ;`)
	store := filepath.Join(draft, "store")
	require.NoError(t, os.MkdirAll(store, 0o700))
	link := filepath.Join(top, "link")
	require.NoError(t, os.Symlink(store, link))

	var own []mount
	for _, folder := range seatbeltFolders(Command{Draft: draft, ReadOnly: []string{link, filepath.Join(top, "absent")}}, "", "") {
		if strings.HasPrefix(folder.From, top) {
			own = append(own, folder)
		}
	}
	arguments := profileOf(own, []int{5432}).arguments()
	assert.Equal(t, []string{"-D", "FOLDER_0=" + draft, "-D", "FOLDER_1=" + store, "--"}, arguments[2:])
	assert.Equal(t, `
(allow file-read* (subpath (param "FOLDER_0")))
(allow file-write* (subpath (param "FOLDER_0")))
(deny file-write-unlink (literal (param "FOLDER_0")))
(allow network-bind (local unix-socket (subpath (param "FOLDER_0"))))
(allow network-outbound (remote unix-socket (subpath (param "FOLDER_0"))))
(allow file-read* (subpath (param "FOLDER_1")))
(deny file-write* (subpath (param "FOLDER_1")))
(deny network-outbound (remote ip "localhost:5432"))`, strings.TrimPrefix(arguments[1], seatbeltRules))
	assert.Equal(t, strings.Count(seatbeltRules, "("), strings.Count(seatbeltRules, ")"))
}

func TestACommandIsDeniedTheMachinesServersAndOtherCommandsDoors(t *testing.T) {
	const netstat = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.20.50412     203.0.113.7.443        ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.4873         *.*                    LISTEN
udp4       0      0  *.5353                 *.*
udp4       0      0  *.*                    *.*
`
	closed := closedPorts(netstat, []Door{{Address: "127.0.0.1:4873"}, {Address: "127.0.0.1:27296"}})
	assert.Equal(t, []int{5353, 5432, 8080, 27295, 27297}, closed[:5])
	assert.Len(t, closed, 3+doorPorts-1)
}

func TestTwoCommandsOnOneLoopbackGetADoorEach(t *testing.T) {
	served := make(chan string, 2)
	c := Command{
		Env: []string{"HTTPS_PROXY=http://127.0.0.1:27295"},
		Doors: []Door{
			{Address: "127.0.0.1:27295", Serve: func(l net.Listener) { served <- l.Addr().String() }},
			{Address: "127.0.0.1:4873", LeadsToSameAddress: true},
		},
	}
	var addresses []string
	for range 2 {
		opened, closeDoors, err := withDoorsOnMachine(t.Context(), c)
		require.NoError(t, err)
		t.Cleanup(closeDoors)
		address := <-served
		assert.Equal(t, []string{"HTTPS_PROXY=http://" + address}, opened.Env)
		assert.Equal(t, address, opened.Doors[0].Address)
		assert.Equal(t, "127.0.0.1:4873", opened.Doors[1].Address)
		addresses = append(addresses, address)
	}
	assert.NotEqual(t, addresses[0], addresses[1])
}
