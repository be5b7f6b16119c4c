package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// place is a site that can be compared.
type place struct {
	file       string
	start, end int
	missing    string
}

func placeOf(site *result.Site) place {
	return place{site.File, site.Start, site.End, strings.Join(site.Missing, "\n")}
}

// users leads from the sites in the code to the subjects whose values they make.
type users struct {
	usedBy   map[*result.Source][]*result.Source
	subjects map[*result.Source][]subjectKey
	// sites holds the sources that have one, by file and in the order of their starts.
	sites map[string][]*result.Source
	// longest is the length of each file's longest site.
	longest map[string]int
}

// newUsers files each site under the name that resolve gives its file.
func newUsers(plans []func() map[subjectKey]*result.Source, resolve func(string) string) *users {
	u := &users{map[*result.Source][]*result.Source{}, map[*result.Source][]subjectKey{}, map[string][]*result.Source{}, map[string]int{}}
	seen := map[*result.Source]bool{nil: true}
	var visit func(*result.Source)
	visit = func(s *result.Source) {
		if seen[s] {
			return
		}
		if seen[s] = true; s.Written != nil {
			name := resolve(s.Written.File)
			u.sites[name] = append(u.sites[name], s)
			u.longest[name] = max(u.longest[name], s.Written.End-s.Written.Start)
		}
		for _, from := range s.From {
			u.usedBy[from] = append(u.usedBy[from], s)
			visit(from)
		}
	}
	for _, sources := range plans {
		for key, source := range sources() {
			u.subjects[source] = append(u.subjects[source], key)
			visit(source)
		}
	}
	for _, sites := range u.sites {
		slices.SortFunc(sites, func(a, b *result.Source) int { return a.Written.Start - b.Written.Start })
	}
	return u
}

// only reports whether an edit at a site changes no subject but these.
func (u *users) only(site *result.Site, allowed map[subjectKey]bool) bool {
	near := u.sites[site.File]
	first, _ := slices.BinarySearchFunc(near, site.Start-u.longest[site.File], func(s *result.Source, start int) int { return cmp.Compare(s.Written.Start, start) })
	var queue []*result.Source
	for _, s := range near[first:] {
		if s.Written.Start >= site.End {
			break
		}
		other := *s.Written
		if other.File = site.File; site.Changes(&other) {
			queue = append(queue, s)
		}
	}
	for seen := map[*result.Source]bool{}; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			if slices.ContainsFunc(u.subjects[s], func(key subjectKey) bool { return !allowed[key] }) {
				return false
			}
			seen[s], queue = true, append(queue, u.usedBy[s]...)
		}
	}
	return true
}
