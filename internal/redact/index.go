package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longSecret is the length from which a secret is not met by chance.
const longSecret = 8

// index finds any of many strings in one pass over a text. It knows which
// lengths to try at each position from the first bytes there.
type index struct {
	needles map[string]reach
	lengths map[string][]int // by the first longSecret bytes
	// short has the lengths below longSecret that any needle has, in order.
	short  []int
	starts [256]bool
}

// reach says where a secret is recognised. The shorter and more ordinary it is,
// the more its surroundings must mark it out as a value.
type reach uint8

const (
	anywhere reach = iota
	asWord
	inQuotes
)

func newIndex() index {
	return index{needles: map[string]reach{}, lengths: map[string][]int{}}
}

func (x *index) add(needle string) {
	if _, ok := x.needles[needle]; ok || strings.TrimSpace(needle) == "" {
		return
	}
	x.needles[needle] = reachOf(needle)
	x.starts[needle[0]] = true
	if len(needle) >= longSecret {
		if prefix := needle[:longSecret]; !slices.Contains(x.lengths[prefix], len(needle)) {
			x.lengths[prefix] = append(x.lengths[prefix], len(needle))
		}
	} else if at, found := slices.BinarySearch(x.short, len(needle)); !found {
		x.short = slices.Insert(x.short, at, len(needle))
	}
}

// find returns every occurrence, sorted by start.
func (x *index) find(s string) []span {
	var found []span
	try := func(start int, lengths []int) {
		for _, n := range lengths {
			if start+n > len(s) {
				continue
			}
			if where, ok := x.needles[s[start:start+n]]; ok && where.allows(s[:start], s[start:start+n], s[start+n:]) {
				found = append(found, span{start, start + n})
			}
		}
	}
	for i := range len(s) {
		if !x.starts[s[i]] {
			continue
		}
		try(i, x.short)
		if i+longSecret <= len(s) {
			try(i, x.lengths[s[i:i+longSecret]])
		}
	}
	return found
}

var ordinaryWords = strings.Fields(`all and any are but can for has its may new not off one set the too use was yes you
	add from have into must name none null only than that this true when with false`)

func reachOf(secret string) reach {
	letters := strings.IndexFunc(secret, unicode.IsLetter) >= 0
	others := strings.IndexFunc(secret, func(c rune) bool { return !unicode.IsLetter(c) }) >= 0
	switch {
	case len(secret) >= longSecret, len(secret) >= 6 && letters && others:
		return anywhere
	case letters && others:
		return asWord
	case utf8.RuneCountInString(secret) <= 2, slices.Contains(ordinaryWords, strings.ToLower(secret)):
		return inQuotes
	default:
		return asWord
	}
}

func (r reach) allows(before, secret, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch r {
	case asWord:
		first, _ := utf8.DecodeRuneInString(secret)
		last, _ := utf8.DecodeLastRuneInString(secret)
		return (!joined(previous, first) || endsInEscape(before)) && !joined(last, next)
	case inQuotes:
		return before+after == "" || strings.ContainsRune("\"'`", previous) && (next == previous || next == '\\')
	default:
		return true
	}
}

func joined(a, b rune) bool {
	inWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	return inWord(a) && inWord(b)
}

// endsInEscape spots the n of \n, which looks like a letter but parts two words.
func endsInEscape(s string) bool {
	return strings.HasSuffix(s, `\n`) || strings.HasSuffix(s, `\t`)
}
