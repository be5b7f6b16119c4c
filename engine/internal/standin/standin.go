// Package standin serves providers to Terraform from inside this process.
//
// Terraform sees each provider's schema trimmed to the types in use, which
// spares it decoding megabytes for every command. Behind that schema is either
// the stand-in, which plans a resource as its configuration with the provider's
// defaults and reaches nothing outside, or the real provider, kept running from one plan to the next.
package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// MaxInstances is the number of distinct real provider configurations that one
// plan should use at most. Two such plans can run at once.
const MaxInstances = plugin.MaxProcesses/2 - 1

// Config says what to serve.
type Config struct {
	// Providers all come from one installer.
	Providers []*providers.Provider
	// Types names every resource, data source, ephemeral resource and action
	// type in the configuration and the state.
	Types []string
	// Modules are all the modules to be planned. The stand-in looks at what they read from resources.
	Modules []*config.Module
	// Units, in place of Modules, holds those of units that must not sway one another. Each module names its unit in UnitArgument.
	Units Units
	// Real relays to the providers' own processes. Otherwise the stand-in answers.
	Real bool
	// Instances is the number of distinct provider configurations, if Real is set.
	Instances int
	// AllowUnknown lets a real provider be configured with unknowns, as Terraform does in a plain root.
	AllowUnknown bool
	// Dir, if set, replaces the working directory that the providers were installed with.
	Dir string
	// Sink receives each value planned for a SinkType resource. Calls may overlap.
	Sink func(key string, value cty.Value)
	// Answer gives the value to plan for an AnswerType resource. Calls may overlap.
	Answer func(Question) cty.Value
}

// Units holds modules by the name of their unit.
type Units map[string][]*config.Module

// Server serves the providers of one root module, through init, plan and show.
type Server struct {
	env       string
	arguments *recorder
	close     func()
	stopWatch func() bool
}

// Serve starts a server that lasts until it is closed or ctx ends. With Real
// set, it first waits for other servers to leave room for its processes.
func Serve(ctx context.Context, config Config) (*Server, error) {
	lease, err := leaseFor(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Server{arguments: &recorder{}}
	group := &endpoints{addresses: map[string]reattachment{}}
	s.close = sync.OnceFunc(func() {
		group.close()
		if lease != nil {
			lease.Release(ctx)
		}
	})
	if err := s.listen(group, config, lease); err != nil {
		s.close()
		return nil, fmt.Errorf("serving providers: %w", err)
	}
	s.stopWatch = context.AfterFunc(ctx, s.close)
	return s, nil
}

func leaseFor(ctx context.Context, config Config) (*plugin.Lease, error) {
	if len(config.Providers) == 0 {
		return nil, nil
	}
	room := 0
	if config.Real {
		// Each provider also has a process that is never configured.
		room = max(config.Instances, len(config.Providers)) + len(config.Providers)
	}
	return config.Providers[0].Pool.Lease(ctx, room)
}

func (s *Server) listen(group *endpoints, config Config, lease *plugin.Lease) (err error) {
	if group.dir, err = plugin.SocketDir(); err != nil {
		return err
	}
	var read map[string]reads
	if !config.Real {
		read = readsByUnit(config)
	}
	for _, p := range config.Providers {
		relay := newRelay(p, config, lease)
		connect := relay.connect
		if !config.Real {
			connect = (&standIn{schema: p.Schema, functions: relay, defaults: p.Defaults, reads: read}).connect
		}
		if err := group.serve(p.Source, newFront(p.Schema, config, s.arguments, connect)); err != nil {
			return err
		}
	}
	if err := group.serve(SinkSource, newSink(config)); err != nil {
		return err
	}
	value, err := json.Marshal(group.addresses)
	s.env = "TF_REATTACH_PROVIDERS=" + string(value)
	return err
}

// Env is the KEY=value entry that makes Terraform or OpenTofu use the server
// in place of installing and starting its providers.
func (s *Server) Env() string { return s.env }

// Close removes the sockets. Real providers stay with their installer, unless the context has ended.
func (s *Server) Close() {
	s.stopWatch()
	s.close()
}

// reattachment is an entry of TF_REATTACH_PROVIDERS.
type reattachment struct {
	Protocol        string
	ProtocolVersion plugin.Protocol
	Pid             int
	// Test keeps Terraform from killing Pid when it is done.
	Test bool
	Addr struct{ Network, String string }
}

func newReattachment(protocol plugin.Protocol, network, address string) reattachment {
	r := reattachment{Protocol: "grpc", ProtocolVersion: protocol, Pid: os.Getpid(), Test: true}
	r.Addr.Network, r.Addr.String = network, address
	return r
}
