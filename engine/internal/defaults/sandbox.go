package defaults

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// sandbox runs a provider with nothing of the user's: an empty home, no
// variable of the run's environment, and a proxy that refuses every request.
type sandbox struct {
	dir   string
	proxy *http.Server
	pool  *plugin.Pool
	// onRequest, if set, is called each time the proxy refuses one.
	onRequest atomic.Pointer[func()]
}

func newSandbox(p *profile) (s *sandbox, err error) {
	s = &sandbox{}
	s.proxy = &http.Server{ReadHeaderTimeout: time.Second, Handler: http.HandlerFunc(s.refuse)}
	if s.dir, err = os.MkdirTemp("", "stackgate-"); err != nil {
		return nil, err
	}
	if p.azureCLI {
		err = writeAzureCLI(s.dir)
	}
	var listener net.Listener
	if err == nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		_ = os.RemoveAll(s.dir)
		return nil, err
	}
	go func() { _ = s.proxy.Serve(listener) }() // without it, requests still fail
	at := listener.Addr().String()
	env := []string{"HTTP_PROXY=http://" + at, "HTTPS_PROXY=http://" + at, "GCE_METADATA_HOST=" + at}
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "APPDATA"} {
		env = append(env, name+"="+s.dir)
	}
	s.pool = plugin.NewPool(append(env, p.env...))
	return s, nil
}

// refuse answers, since more clients retry a connection that fails than a refusal.
func (s *sandbox) refuse(w http.ResponseWriter, _ *http.Request) {
	if notify := s.onRequest.Load(); notify != nil {
		(*notify)()
	}
	w.WriteHeader(http.StatusForbidden)
}

func (s *sandbox) close() {
	s.pool.Close()
	_ = s.proxy.Close()
	_ = os.RemoveAll(s.dir)
}

// writeAzureCLI stands in for the one way of signing in to azurerm that needs no network.
// One object answers for version, account show and account get-access-token. Its token is unsigned.
func writeAzureCLI(dir string) error {
	encode := base64.RawURLEncoding.EncodeToString
	token := encode([]byte(`{"alg":"none"}`)) + "." + encode(fmt.Appendf(nil, `{"oid":%[1]q,"tid":%[1]q,"appid":%[1]q}`, dummyID)) + "."
	answer := fmt.Sprintf(`{"azure-cli":"2.60.0","id":%[1]q,"tenantId":%[1]q,"tenant":%[1]q,"isDefault":true,"name":%[2]q,`+
		`"user":{"name":%[2]q,"type":"user"},"accessToken":%[3]q,"tokenType":"Bearer","expiresOn":"2099-01-01 00:00:00.000000"}`, dummyID, dummyName, token)
	name, script := "az", "#!/bin/sh\nif [ \"$2\" = list ]; then echo '[%[1]s]'; else echo '%[1]s'; fi\n"
	if runtime.GOOS == "windows" {
		name, script = "az.cmd", "@if \"%%2\"==\"list\" (echo [%[1]s]) else (echo %[1]s)\r\n"
	}
	return os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, script, answer), 0o700)
}
