package funcs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const (
	maxResultBytes = 64 << 20
	// elementBytes is what one element of a collection counts towards maxResultBytes.
	elementBytes = 64
	maxFileBytes = 16 << 20
	// maxHashedBytes is higher because hashing keeps nothing in memory.
	maxHashedBytes      = 4 << 30
	maxGlobEntries      = 500_000
	maxGlobAlternatives = 10_000
	maxDataDepth        = 1000
	maxYAMLBrackets     = 250_000
	maxTemplateDepth    = 100
	maxTemplateCalls    = 100_000
)

// limitError never quotes a value, so it is shown even when an argument is secret.
type limitError string

func (e limitError) Error() string { return string(e) }

var errTooLarge = limitError(fmt.Sprintf("the result would pass the limit of %d MiB or about a million elements", maxResultBytes>>20))

// An estimate says, before a function runs, about how many bytes its result
// takes. It is a float so that products cannot overflow.
type estimate func(args []cty.Value) float64

// estimates covers the functions whose result can be far larger than the
// memory that their arguments take. Values share their parts, so that includes
// every function that copies all of its input.
var estimates = map[string]estimate{
	"ceil":       weighAll,
	"concat":     weighAll,
	"csvdecode":  fieldsSize,
	"flatten":    weighAll,
	"floor":      weighAll,
	"format":     formatSize,
	"formatlist": formatListSize,
	"indent":     indentSize,
	"join":       joinSize,
	"jsonencode": weighAll,
	"regexall":   regexAllSize,
	"setproduct": productSize,
	"split":      splitSize,
	"tostring":   weighAll,
	"transpose":  weighAll,
	"yamlencode": weighAll,
}

func weighAll(args []cty.Value) float64 {
	var total float64
	for _, arg := range args {
		weigh(arg, &total)
	}
	return total
}

// weigh adds the size of v to total, and stops once that is past the limit.
func weigh(v cty.Value, total *float64) {
	v, _ = v.Unmark()
	*total += elementBytes
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		*total += float64(len(v.AsString()))
	case v.Type() == cty.Number:
		// Printing a number takes time that grows with the square of its exponent.
		exponent := float64(v.AsBigFloat().MantExp(nil))
		*total += exponent * exponent / 64
	case v.CanIterateElements():
		for it := v.ElementIterator(); *total <= maxResultBytes && it.Next(); {
			key, element := it.Element()
			*total += float64(len(knownString(key)))
			weigh(element, total)
		}
	}
}

// knownString returns the text of v, or nothing if v is not a known string.
func knownString(v cty.Value) string {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return ""
	}
	v, _ = v.Unmark()
	return v.AsString()
}

// count returns the number of elements in a known sequence, and otherwise 1.
func count(v cty.Value) float64 {
	if !isSequence(v.Type()) || !v.IsKnown() || v.IsNull() {
		return 1
	}
	v, _ = v.Unmark()
	return float64(v.LengthInt())
}

func productSize(args []cty.Value) float64 {
	size := float64(elementBytes * len(args))
	for _, arg := range args {
		size *= count(arg)
	}
	return size
}

func indentSize(args []cty.Value) float64 {
	spaces, _ := args[0].Unmark()
	if !spaces.IsKnown() || spaces.IsNull() {
		return 0
	}
	width, _ := spaces.AsBigFloat().Float64()
	return width * float64(1+strings.Count(knownString(args[1]), "\n"))
}

func joinSize(args []cty.Value) float64 {
	size := weighAll(args)
	for _, list := range args[1:] {
		size += count(list) * float64(len(knownString(args[0])))
	}
	return size
}

func splitSize(args []cty.Value) float64 {
	return elementBytes * float64(strings.Count(knownString(args[1]), knownString(args[0])))
}

// fieldsSize counts what commas and line breaks separate, as in CSV, JSON and YAML.
func fieldsSize(args []cty.Value) float64 {
	table := knownString(args[0])
	return elementBytes * float64(strings.Count(table, ",")+strings.Count(table, "\n"))
}

func regexAllSize(args []cty.Value) float64 {
	pattern, subject := knownString(args[0]), knownString(args[1])
	perMatch := elementBytes * (1 + strings.Count(pattern, "("))
	most := maxResultBytes/perMatch + 1
	if len(subject) < most {
		return 0
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return 0 // The function itself reports it.
	}
	return float64(perMatch * len(re.FindAllStringIndex(subject, most)))
}

var formatVerb = regexp.MustCompile(`%%|%[-+# 0]*(\d*)(?:\.(\d*))?(\[)?`)

func formatSize(args []cty.Value) float64 {
	operands := weighAll(args[1:])
	size := operands + float64(len(knownString(args[0])))
	for _, verb := range formatVerb.FindAllStringSubmatch(knownString(args[0]), -1) {
		// Both are zero when absent, and infinite when out of range.
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		size += width + precision
		if verb[3] != "" {
			size += operands // An explicit index can repeat any operand.
		}
	}
	return size
}

func formatListSize(args []cty.Value) float64 {
	rows, repeated := 1.0, []cty.Value{args[0]}
	for _, arg := range args[1:] {
		if isSequence(arg.Type()) {
			rows = max(rows, count(arg))
		} else {
			repeated = append(repeated, arg)
		}
	}
	return formatSize(args) + rows*formatSize(repeated)
}
