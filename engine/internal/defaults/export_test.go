package defaults

import "time"

// Allow has the provider asked unconfigured, as a listed one would be.
func (p *Provider) Allow(deadline time.Duration) { p.profile, p.deadline = &profile{}, deadline }
