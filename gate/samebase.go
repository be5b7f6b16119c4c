package gate

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// plainProviders open no file but those that their arguments name. Another may
// follow what such a file names in turn, as a Helm chart or a kustomization does.
var plainProviders = []string{
	"archive", "aws", "awscc", "azuread", "azurerm", "cloudinit", "google", "google-beta", "http", "kubernetes", "local", "null", "random", "terraform", "time", "tls",
}

// sameAtBase reports whether planning the base would only give the head's plan again.
// The diff was held against what the local files name, so anything that may read more is planned twice.
func sameAtBase(item *work.Item, head *result.Plan) bool {
	if item.Diff == work.MayAffect {
		return false
	}
	readsMore := func(s result.Schema) bool {
		return s.ProviderType() == "external" || item.Diff == work.OtherFiles && !slices.Contains(plainProviders, s.ProviderType())
	}
	downloaded := func(m *result.Module) bool { return item.Diff == work.OtherFiles && !config.IsLocal(m.Source+"/") }
	return !result.HasErrors(head.Diagnostics) && !slices.ContainsFunc(head.Deployments, func(d *result.Deployment) bool {
		return slices.ContainsFunc(d.Schemas, readsMore) || slices.ContainsFunc(d.Modules, downloaded) ||
			slices.ContainsFunc(d.Units, func(u *result.PlannedUnit) bool { return slices.ContainsFunc(u.Modules, downloaded) })
	})
}
