package providers

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/process"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

const random = "registry.terraform.io/hashicorp/random"

// machine is a mirror, a cache and a binary, which last over several runs.
type machine struct {
	t             *testing.T
	mirror, cache string
	binary        terraform.Binary
	env           []string
}

func newMachine(t *testing.T, tool string) *machine {
	t.Parallel()
	m := &machine{t: t, mirror: t.TempDir(), cache: t.TempDir()}
	m.binary = terraform.Binary{Path: testenv.Tool(t, tool), OpenTofu: tool == "tofu"}
	m.env = append(testprovider.EnvWithMirror(t, m.mirror), "STACKGATE_CACHE="+m.cache)
	return m
}

func onBoth(t *testing.T, test func(t *testing.T, m *machine)) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) { test(t, newMachine(t, tool)) })
	}
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// publishArchive offers the probe as a zip file, which init unpacks as it does a download.
func (m *machine) publishArchive(version string) {
	dir := filepath.Join(m.mirror, testprovider.Source)
	m.must(os.MkdirAll(dir, 0o700))
	file, err := os.Create(filepath.Join(dir, fmt.Sprintf("terraform-provider-probe_%s_%s.zip", version, platform)))
	m.must(err)
	archive := zip.NewWriter(file)
	header := &zip.FileHeader{Name: "terraform-provider-probe_v" + version}
	header.SetMode(0o755)
	entry, err := archive.CreateHeader(header)
	m.must(err)
	_, err = entry.Write(testprovider.Program(m.t))
	m.must(errors.Join(err, archive.Close(), file.Close()))
}

// run installs one provider in a run of its own.
func (m *machine) run(source, constraint, lock string) (*Provider, error) {
	request := Request{Binary: m.binary, LockIsComplete: true, LockFile: filepath.Join(m.t.TempDir(), config.LockFile),
		Requirements: []Requirement{{Source: source, Constraints: []string{constraint}}, {Source: "terraform.io/builtin/terraform"}}}
	if lock != "" {
		m.must(os.WriteFile(request.LockFile, []byte(lock), 0o600))
	}
	installer := NewInstaller(m.env)
	defer installer.Close()
	found, err := installer.Install(m.t.Context(), request)
	return found[source], err
}

func (m *machine) gets(version, constraint, lock string) *Provider {
	m.t.Helper()
	p, err := m.run(testprovider.Source, constraint, lock)
	m.must(err)
	if p.Version != version || p.Schema.Resource("probe_thing") == nil {
		m.t.Fatalf("got version %s with %v, want %s", p.Version, p.Schema.ResourceTypes(), version)
	}
	return p
}

func (m *machine) eachCached(visit func(path string)) {
	m.must(filepath.WalkDir(m.cache, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path)
		}
		return err
	}))
}

func locked(source, version string, hashes ...string) string {
	return string(encodeLock([]lockEntry{{Address: source, Version: version, Hashes: hashes}}))
}

// initByHand runs init as a user would, and returns the runner and the lock file.
func (m *machine) initByHand(sources ...string) (terraform.Runner, string) {
	required := ""
	for _, source := range sources {
		required += fmt.Sprintf("%s = { source = %q }\n", filepath.Base(source), source)
	}
	dir := testenv.Dir(m.t, "-- main.tf --\nterraform {\nrequired_providers {\n"+required+"}\n}\n")
	runner := terraform.Runner{Binary: m.binary, Dir: dir, DataDir: m.t.TempDir(), Env: m.env}
	if diags := runner.Init(m.t.Context(), terraform.InitOptions{}); diags.HasErrors() {
		m.t.Fatal(diags)
	}
	lock, err := os.ReadFile(filepath.Join(dir, config.LockFile))
	m.must(err)
	return runner, string(lock)
}

func TestSchemaEqualsTerraformsOwn(t *testing.T) {
	m := newMachine(t, "terraform")
	m.publishArchive("1.0.0")
	runner, _ := m.initByHand(testprovider.Source, random, "registry.terraform.io/hashicorp/tls")
	var all tfjson.ProviderSchemas
	listing := process.Command{
		Path: m.binary.Path, Args: []string{"providers", "schema", "-json"}, Dir: runner.Dir, Env: append(m.env, "TF_DATA_DIR="+runner.DataDir),
	}
	m.must(listing.Stream(t.Context(), func(r io.Reader) error { return json.NewDecoder(r).Decode(&all) }))
	same := func(name string, want, got any) {
		undescribed := cmp.FilterPath(func(p cmp.Path) bool { return strings.HasPrefix(p.Last().String(), ".Description") }, cmp.Ignore())
		sameType := cmp.Comparer(func(a, b cty.Type) bool { return a == cty.NilType && b == cty.NilType || a.Equals(b) })
		if diff := cmp.Diff(want, got, undescribed, sameType, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-terraform +ours):\n%s", name, diff)
		}
	}
	for source, want := range all.Schemas {
		p, err := m.run(source, "", "")
		m.must(err)
		same(source, want.ConfigSchema.Block, p.Schema.Config())
		same(source, len(want.ResourceSchemas), len(p.Schema.ResourceTypes()))
		for name, schema := range want.ResourceSchemas {
			same(name, schema, p.Schema.Resource(name))
			same(name, want.ResourceIdentitySchemas[name], p.Schema.Identity(name))
		}
		for name, schema := range want.DataSourceSchemas {
			same(name, schema, p.Schema.DataSource(name))
		}
		for name, schema := range want.EphemeralResourceSchemas {
			same(name, schema, p.Schema.Ephemeral(name))
		}
	}
	probe := m.gets("1.0.0", "", "").Schema
	same("config", result.Shape{"endpoint": nil, "zone": nil}, probe.ConfigShape())
	same("block", result.Shape{"label": nil, "serial": nil}, probe.ResourceShape("probe_thing")["set_block"])
	if probe.ResourceShape("probe_thing")["map"] != nil || probe.ResourceShape("probe_other") != nil {
		t.Error("a map and a missing type should have no shape")
	}
}

func TestWarmRunStartsNothing(t *testing.T) {
	m := newMachine(t, "terraform")
	m.publishArchive("1.0.0")
	cold := m.gets("1.0.0", "~> 1.0", "")
	if !strings.HasPrefix(cold.Executable, m.cache) {
		t.Errorf("%s is not in the cache", cold.Executable)
	}
	m.must(os.Chmod(cold.Executable, 0o600))
	m.binary.Path = filepath.Join(t.TempDir(), "absent")
	m.gets("1.0.0", "~> 1.0", "")
}

func TestChangesAreNoticed(t *testing.T) {
	onBoth(t, func(_ *testing.T, m *machine) {
		m.publishArchive("1.0.0")
		m.gets("1.0.0", "", "")
		testprovider.Publish(m.t, m.mirror, "1.1.0")
		m.gets("1.1.0", "", "")
		m.gets("1.0.0", "< 1.1.0", "")
		m.gets("1.0.0", "", locked(testprovider.Source, "1.0.0"))
	})
}

// age makes every choice in the cache an old one.
func (m *machine) age() {
	m.eachCached(func(path string) {
		name, _ := filepath.Rel(m.cache, path)
		var pkg installed
		if json.Unmarshal(cache(m.cache).read(name), &pkg) == nil {
			pkg.Chosen = pkg.Chosen.Add(-2 * unlockedLifetime)
			record, _ := json.Marshal(pkg)
			cache(m.cache).write(name, record)
		}
	})
}

func TestOnlyAnUnlockedChoiceExpires(t *testing.T) {
	onBoth(t, func(t *testing.T, m *machine) {
		// The comment hides the mirror from the fingerprint, so that it stands for a registry.
		hidden := filepath.Join(t.TempDir(), "terraformrc")
		m.must(os.WriteFile(hidden, fmt.Appendf(nil, "provider_installation {\nfilesystem_mirror {\npath /**/ = %q\n}\n}\n", m.mirror), 0o600))
		m.env = append(m.env, "TF_CLI_CONFIG_FILE="+hidden)
		lock := locked(testprovider.Source, "1.0.0")
		m.publishArchive("1.0.0")
		m.gets("1.0.0", "", lock)
		before, _ := os.Stat(m.gets("1.0.0", "", "").Executable)

		m.age()
		if after, _ := os.Stat(m.gets("1.0.0", "", "").Executable); !os.SameFile(before, after) {
			t.Error("the same package was unpacked again")
		}
		m.publishArchive("1.1.0")
		m.gets("1.0.0", "", "")
		m.age()
		m.gets("1.1.0", "", "")

		m.gets("1.0.0", "", lock)
		m.age()
		m.binary.Path = filepath.Join(t.TempDir(), "absent")
		m.gets("1.0.0", "", lock)
	})
}

func TestLockFile(t *testing.T) {
	onBoth(t, func(t *testing.T, m *machine) {
		m.publishArchive("1.0.0")
		_, lock := m.initByHand(testprovider.Source)
		m.gets("1.0.0", "", "\ufeff"+strings.ReplaceAll(lock, "\n", "\r\n"))
		m.gets("1.0.0", ">= 1.0.0", lock)
		for _, c := range []struct{ constraint, lock, reason string }{
			{"", locked(testprovider.Source, "1.0.0", "h1:"+strings.Repeat("A", 43)+"="), "checksums"},
			{"> 1.0.0", lock, "constraint"},
			{"", locked(random, "3.0.0"), "missing from .terraform.lock.hcl"},
			{"", locked(testprovider.Source, "../.."), "not a version number"},
			{"", "provider {", ".terraform.lock.hcl:1"},
			{"2.0.0", "", "no available releases match"},
		} {
			_, err := m.run(testprovider.Source, c.constraint, c.lock)
			if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("got %v, want an error about %q", err, c.reason)
			}
		}
	})
}

func TestTerraformsLockFileFixesTheVersionOnOpenTofu(t *testing.T) {
	m := newMachine(t, "tofu")
	p, err := m.run(random, "", "")
	m.must(err)
	p, err = m.run(random, "", locked(random, p.Version, "h1:"+strings.Repeat("A", 43)+"="))
	if m.must(err); !strings.Contains(p.Executable, openTofuRegistry) || p.Source != random {
		t.Errorf("got %s from %s", p.Source, p.Executable)
	}
	if _, err := m.run(random, "", locked(random, "0.0.1")); err == nil {
		t.Error("the locked version was ignored")
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	onBoth(t, func(_ *testing.T, m *machine) {
		m.publishArchive("1.0.0")
		_, lock := m.initByHand(testprovider.Source)
		executable := m.gets("1.0.0", "", lock).Executable
		m.eachCached(func(path string) {
			if content, _ := os.ReadFile(path); path != executable {
				content[len(content)/2] ^= 1
				m.must(os.WriteFile(path, content, 0o600))
			}
		})
		m.gets("1.0.0", "", lock)
		m.eachCached(func(path string) { m.must(os.Truncate(path, 2)) })
		m.gets("1.0.0", "", lock)
	})
}

func TestUnwritableCacheIsNoFailure(t *testing.T) {
	m := newMachine(t, "terraform")
	m.publishArchive("1.0.0")
	m.must(errors.Join(os.Remove(m.cache), os.WriteFile(m.cache, nil, 0o600)))
	if _, err := os.Stat(m.gets("1.0.0", "", "").Executable); err == nil {
		t.Error("the package outlived its run")
	}
}

func TestRunsShareAColdCache(t *testing.T) {
	m := newMachine(t, "terraform")
	m.publishArchive("1.0.0")
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if _, err := m.run(testprovider.Source, "", ""); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	m.gets("1.0.0", "", "")
}

func TestProviderThatDoesNotStart(t *testing.T) {
	m := newMachine(t, "terraform")
	dir := filepath.Join(m.mirror, testprovider.Source, "1.0.0", platform)
	m.must(os.MkdirAll(dir, 0o700))
	m.must(os.WriteFile(filepath.Join(dir, "terraform-provider-probe"), []byte("#!/bin/sh\necho 'no licence file' >&2\n"), 0o700))
	if _, err := m.run(testprovider.Source, "", ""); err == nil || !strings.Contains(err.Error(), "no licence file") {
		t.Errorf("got %v", err)
	}
}

func TestFunctions(t *testing.T) {
	m := newMachine(t, "terraform")
	m.publishArchive("1.0.0")
	installer := NewInstaller(m.env)
	defer installer.Close()
	found, err := installer.Install(t.Context(), Request{Binary: m.binary, Requirements: []Requirement{{Source: testprovider.Source}}})
	m.must(err)
	shout := found[testprovider.Source].Functions(t.Context())["shout"]
	for _, c := range []struct{ arg, want cty.Value }{
		{cty.StringVal("hi").Mark("sensitive"), cty.StringVal("HI").Mark("sensitive")},
		{cty.DynamicVal, cty.UnknownVal(cty.String)},
	} {
		if got, err := shout.Call([]cty.Value{c.arg}); err != nil || !got.RawEquals(c.want) {
			t.Errorf("shout(%#v) = %#v, %v", c.arg, got, err)
		}
	}
}
