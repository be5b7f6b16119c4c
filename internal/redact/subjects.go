package redact

import (
	"cmp"

	"github.com/stackgate/stackgate/engine/result"
)

// Deployment returns a copy whose subjects can be shown.
func (r *Redactor) Deployment(d *result.Deployment) (*result.Deployment, error) {
	c := copier{Redactor: r, providers: map[*result.Provider]*result.Provider{}}
	shown := &result.Deployment{Context: d.Context, Providers: each(d.Providers, c.provider), Modules: each(d.Modules, c.module)}
	if b := d.Backend; b != nil {
		shown.Backend = &result.Backend{Type: b.Type, Config: c.object(b.Config, b.Sensitive), Unknown: each(b.Unknown, c.path)}
	}
	for _, u := range d.Units {
		shown.Units = append(shown.Units, &result.PlannedUnit{
			Unit: u.Unit, Resources: each(u.Resources, c.resource), Modules: each(u.Modules, c.module), DataSources: each(u.DataSources, c.dataSource),
		})
	}
	return shown, c.err
}

func each[T any](items []T, change func(T) T) []T {
	changed := make([]T, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// copier keeps the first error, and copies each provider once for all its resources.
type copier struct {
	*Redactor
	providers map[*result.Provider]*result.Provider
	err       error
}

func (c *copier) object(object result.Object, marked []result.Path) result.Object {
	hidden, err := c.Object(object, marked)
	c.err = cmp.Or(c.err, err)
	return hidden
}

// path hides a secret that is a map's key.
func (c *copier) path(path result.Path) result.Path {
	return each(path, func(step any) any {
		if key, ok := step.(string); ok && c.secretKey(key) {
			return Hidden
		}
		return step
	})
}

func (c *copier) provider(p *result.Provider) *result.Provider {
	if p != nil && c.providers[p] == nil {
		shown := *p
		shown.Config, shown.Unknown = c.object(p.Config, p.Sensitive), each(p.Unknown, c.path)
		c.providers[p] = &shown
	}
	return c.providers[p]
}

func (c *copier) dataSource(d *result.DataSource) *result.DataSource {
	shown := *d
	shown.Config, shown.Unknown = c.object(d.Config, d.Sensitive), each(d.Unknown, c.path)
	return &shown
}

func (c *copier) module(m *result.Module) *result.Module {
	c.secrets.Add(URLPassword(m.Source))
	shown := *m
	shown.Source = c.Text(m.Source)
	return &shown
}

func (c *copier) resource(r *result.Resource) *result.Resource {
	shown := *r
	shown.Before, shown.After = c.object(r.Before, r.BeforeSensitive), c.object(r.After, r.AfterSensitive)
	shown.Provider, shown.Unknown = c.provider(r.Provider), each(r.Unknown, c.path)
	shown.Referrers = each(r.Referrers, func(referrer result.Referrer) result.Referrer {
		var marked []result.Path
		if referrer.Of != nil {
			marked = referrer.Of.AfterSensitive
		}
		referrer.After = c.object(referrer.After, marked)
		return referrer
	})
	return &shown
}
