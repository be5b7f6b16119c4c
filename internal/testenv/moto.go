package testenv

import (
	"bufio"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// MotoProvider configures the aws provider for an environment from Moto.
const MotoProvider = `provider "aws" {
  region                      = "us-east-1"
  access_key                  = "testing"
  secret_key                  = "testing"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
`

var motoListens = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// Moto runs a fake of AWS on loopback until the test ends. It returns its
// address, and an environment like Env's in which the aws provider reaches it.
func Moto(t testing.TB) (url string, env []string) {
	t.Helper()
	env = Env(t)
	server := exec.Command(Tool(t, "moto_server"), "--host", "127.0.0.1", "--port", "0")
	// Reading the catalogue of images would take seconds.
	server.Env = append(env, "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = server.Process.Kill() }
	t.Cleanup(func() {
		stop()
		_ = server.Wait() // It was killed.
	})
	defer time.AfterFunc(2*time.Minute, stop).Stop()
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := motoListens.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			for i, entry := range env {
				if strings.HasPrefix(entry, "AWS_ENDPOINT_URL=") {
					env[i] = "AWS_ENDPOINT_URL=" + match[1]
				}
			}
			return match[1], env
		}
		said.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("moto_server did not start:\n%s", said.String())
	return "", nil
}
