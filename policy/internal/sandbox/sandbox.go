// Package sandbox compiles and runs Rego with the network and the environment
// closed, and stops a policy that takes too long or too much memory.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// Config says what policies may see and use. Its zero value closes everything.
type Config struct {
	// Data is the base document under data.
	Data ast.Object
	// HTTPSend and LookupIP open http.send and net.lookup_ip_addr.
	HTTPSend, LookupIP bool
	// Env opens opa.runtime unless it is nil, and is all that it shows, as KEY=value.
	Env []string
	// Print receives each call of print, from any goroutine.
	Print func(line string)
	// Now is what time.now_ns gives throughout the run.
	Now time.Time
	// Time and Memory bound one evaluation.
	Time   time.Duration
	Memory uint64
}

// Sandbox holds what all the programs of a run share.
type Sandbox struct {
	config  Config
	runtime *ast.Term
}

// New makes a sandbox, filling in the defaults.
func New(config Config) *Sandbox {
	config.Time = cmp.Or(config.Time, defaultTime)
	config.Memory = cmp.Or(config.Memory, defaultMemory)
	if config.Now.IsZero() {
		config.Now = time.Now()
	}
	if config.Data == nil {
		config.Data = ast.NewObject()
	}
	env := ast.NewObject()
	for _, pair := range config.Env {
		name, value, _ := strings.Cut(pair, "=")
		env.Insert(ast.StringTerm(name), ast.StringTerm(value))
	}
	return &Sandbox{config: config, runtime: ast.ObjectTerm(ast.Item(ast.StringTerm("env"), ast.NewTerm(env)))}
}

// Data is the base document. It must not be changed.
func (s *Sandbox) Data() ast.Object { return s.config.Data }

// WithData returns a sandbox that differs only in its base document.
func (s *Sandbox) WithData(data ast.Object) *Sandbox {
	other := *s
	other.config.Data = data
	return &other
}

// closed lists the built-ins that policies may not call.
func (s *Sandbox) closed() []string {
	var names []string
	if !s.config.HTTPSend {
		names = append(names, ast.HTTPSend.Name)
	}
	if !s.config.LookupIP {
		names = append(names, ast.NetLookupIPAddr.Name)
	}
	if s.config.Env == nil {
		names = append(names, ast.OPARuntime.Name)
	}
	return names
}

func (s *Sandbox) capabilities(extra map[string]*topdown.Builtin) *ast.Capabilities {
	closed := s.closed()
	c := ast.CapabilitiesForThisVersion()
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool { return slices.Contains(closed, b.Name) })
	for _, b := range extra {
		c.Builtins = append(c.Builtins, b.Decl)
	}
	if !s.config.HTTPSend && !s.config.LookupIP {
		// json.match_schema would fetch the address in a $ref.
		c.AllowNet = []string{}
	}
	return c
}

// Program is a group of files compiled together. It is safe for concurrent use.
type Program struct {
	// Compiler must not be changed.
	Compiler *ast.Compiler
	box      *Sandbox
	extra    map[string]*topdown.Builtin
	store    storage.Store
	txn      storage.Transaction
	print    print.Hook
}

// Compile compiles the files, which it does not change, with extra built-ins
// by name. rewrites may change the compiler's copies, once their references are
// resolved. The program is nil if there are errors.
func (s *Sandbox) Compile(ctx context.Context, files []*source.File, extra map[string]*topdown.Builtin, rewrites ...func(map[string]*ast.Module)) (*Program, []result.Diagnostic) {
	modules := make(map[string]*ast.Module, len(files))
	for _, f := range files {
		modules[f.Name] = f.Module
	}
	rewrite := ast.CompilerStageDefinition{Name: "Rewrite", MetricName: "compile_stage_rewrite", Stage: func(c *ast.Compiler) *ast.Error {
		for _, change := range rewrites {
			change(c.Modules)
		}
		return nil
	}}
	var compiler *ast.Compiler
	// A short limit on one evaluation is not meant for the compiler.
	patient := *s
	patient.config.Time = max(s.config.Time, defaultTime)
	err := patient.Watch(ctx, len(files), func(w *Watch) error {
		w.Begin("Compiling the policies")
		compiler = ast.NewCompiler().
			WithCapabilities(s.capabilities(extra)).
			WithEnablePrintStatements(s.config.Print != nil).
			WithPathConflictsCheck(s.hasData).
			WithStageAfterID(ast.StageResolveRefs, rewrite).
			WithSkipStages(ast.StageBuildRequiredCapabilities)
		compiler.Compile(modules)
		return nil
	})
	if err != nil {
		return nil, []result.Diagnostic{result.Errorf(result.Position{}, "Policies could not be compiled", "%v", err)}
	}
	if compiler.Failed() {
		return nil, s.explain(source.Diagnostics("Policy does not compile", "", compiler.Errors))
	}
	p := &Program{Compiler: compiler, box: s, extra: extra, store: inmem.NewFromASTObject(s.config.Data)}
	// Nothing writes to the store, so one transaction serves every query.
	p.txn = storage.NewTransactionOrDie(ctx, p.store)
	if s.config.Print != nil {
		p.print = printHook(s.config.Print)
	}
	return p, nil
}

// hasData reports whether a rule at path would clash with the base document.
func (s *Sandbox) hasData(path []string) (bool, error) {
	var value ast.Value = s.config.Data
	for _, key := range path {
		object, ok := value.(ast.Object)
		if !ok {
			return true, nil
		}
		child := object.Get(ast.InternedTerm(key))
		if child == nil {
			return false, nil
		}
		value = child.Value
	}
	return true, nil
}

// explain rewords the errors that only say that a closed built-in does not exist.
func (s *Sandbox) explain(diags []result.Diagnostic) []result.Diagnostic {
	for i, d := range diags {
		for _, name := range s.closed() {
			if d.Detail == "undefined function "+name {
				diags[i].Summary = name + " is closed to policies"
				diags[i].Detail = fmt.Sprintf("Policies see real secrets, so the network and the environment are closed to them. "+
					"Pass what this one needs with --data, or open %s in the settings file.", name)
			}
		}
	}
	return diags
}

type printHook func(line string)

func (h printHook) Print(at print.Context, message string) error {
	if at.Location != nil {
		message = fmt.Sprintf("%s:%d: %s", at.Location.File, at.Location.Row, message)
	}
	h(message)
	return nil
}
