// Package standin serves providers to Terraform.
//
// Deprecated: call gate.Check, with Preview set to plan with stand-in providers.
package standin

import (
	"context"

	"github.com/stackgate/stackgate/engine/internal/standin"
)

// The types of the released API.
//
//nolint:revive // Each is documented where it is declared.
type (
	Arguments = standin.Arguments
	Config    = standin.Config
	Server    = standin.Server
)

// The constants of the released API.
const (
	CrashSummary = standin.CrashSummary
	MaxInstances = standin.MaxInstances
	SinkSource   = standin.SinkSource
	SinkType     = standin.SinkType
)

// Serve starts a server, which must be closed.
func Serve(ctx context.Context, config Config) (*Server, error) { return standin.Serve(ctx, config) }
