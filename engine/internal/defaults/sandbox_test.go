package defaults

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestProxyRefusesAndTells(t *testing.T) {
	var s sandbox
	told, recorder := false, httptest.NewRecorder()
	s.onRequest.Store(new(func() { told = true }))
	if s.refuse(recorder, httptest.NewRequest(http.MethodConnect, "example.invalid:443", nil)); recorder.Code != http.StatusForbidden || !told {
		t.Errorf("status %d, told: %t", recorder.Code, told)
	}
}
