// Package funcs is the function table of Terraform's language, as it behaves
// while planning.
//
// It differs from Terraform in three ways. File functions stay inside one
// directory. Results have a size limit. And, as in OpenTofu, a template may
// call the template functions and templatestring accepts a literal.
package funcs

import (
	"maps"
	"sync"
	"time"

	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Options says where and when functions run.
type Options struct {
	// BaseDir is where relative paths start.
	BaseDir string
	// Root is the directory that file functions cannot leave. Empty means BaseDir.
	Root string
	// PlanTime is what plantimestamp returns. With the zero time it is unknown.
	PlanTime time.Time
}

// Table returns every function, by its name and as core::name. The map is the
// caller's to extend, and the functions are safe for concurrent use.
func Table(opts Options) map[string]function.Function {
	table := maps.Clone(pure())
	disk := newFiles(opts)
	register(table, disk.functions())
	register(table, templates{files: disk, table: table}.functions(nil))
	register(table, map[string]function.Function{"plantimestamp": planTimestamp(opts.PlanTime)})
	return table
}

func register(table, functions map[string]function.Function) {
	for name, f := range functions {
		table[name] = guard(f, estimates[name])
		table["core::"+name] = table[name]
	}
}

// pure holds the functions that depend on no option.
var pure = sync.OnceValue(func() map[string]function.Function {
	// These two take expressions rather than values, so there is nothing to guard.
	table := map[string]function.Function{
		"can": tryfunc.CanFunc, "core::can": tryfunc.CanFunc,
		"try": tryfunc.TryFunc, "core::try": tryfunc.TryFunc,
	}
	register(table, hashFunctions())
	register(table, map[string]function.Function{
		"abs":              stdlib.AbsoluteFunc,
		"alltrue":          quantifier(false),
		"anytrue":          quantifier(true),
		"base64decode":     stringFunc(base64Decode, "str"),
		"base64encode":     neverNull(encoding.Base64EncodeFunc),
		"base64gzip":       stringFunc(base64Gzip, "str"),
		"basename":         stringFunc(baseName, "path"),
		"bcrypt":           bcryptFunc,
		"ceil":             stdlib.CeilFunc,
		"chomp":            stdlib.ChompFunc,
		"chunklist":        stdlib.ChunklistFunc,
		"cidrhost":         cidrHostFunc,
		"cidrnetmask":      stringFunc(cidrNetmask, "prefix"),
		"cidrsubnet":       cidrSubnetFunc,
		"cidrsubnets":      cidrSubnetsFunc,
		"coalesce":         neverNull(collection.CoalesceFunc),
		"coalescelist":     stdlib.CoalesceListFunc,
		"compact":          stdlib.CompactFunc,
		"concat":           stdlib.ConcatFunc,
		"contains":         stdlib.ContainsFunc,
		"convert":          convertFunc,
		"csvdecode":        stdlib.CSVDecodeFunc,
		"dirname":          stringFunc(dirName, "path"),
		"distinct":         stdlib.DistinctFunc,
		"element":          stdlib.ElementFunc,
		"endswith":         endsWithFunc,
		"ephemeralasnull":  markFunc(ephemeralAsNull),
		"flatten":          stdlib.FlattenFunc,
		"floor":            stdlib.FloorFunc,
		"format":           stdlib.FormatFunc,
		"formatdate":       stdlib.FormatDateFunc,
		"formatlist":       stdlib.FormatListFunc,
		"indent":           stdlib.IndentFunc,
		"index":            indexFunc,
		"issensitive":      markFunc(isSensitive),
		"join":             stdlib.JoinFunc,
		"jsondecode":       jsonDecodeFunc,
		"jsonencode":       stdlib.JSONEncodeFunc,
		"keys":             stdlib.KeysFunc,
		"length":           lengthFunc,
		"log":              stdlib.LogFunc,
		"lookup":           lookupFunc,
		"lower":            stdlib.LowerFunc,
		"matchkeys":        matchKeysFunc,
		"max":              stdlib.MaxFunc,
		"merge":            stdlib.MergeFunc,
		"min":              stdlib.MinFunc,
		"nonsensitive":     markFunc(nonSensitive),
		"one":              oneFunc,
		"parseint":         stdlib.ParseIntFunc,
		"pathexpand":       stringFunc(func(s ...string) (string, error) { return expandHome(s[0]) }, "path"),
		"pow":              stdlib.PowFunc,
		"range":            stdlib.RangeFunc,
		"regex":            stdlib.RegexFunc,
		"regexall":         stdlib.RegexAllFunc,
		"replace":          stringFunc(replace, "str", "substr", "replace"),
		"reverse":          stdlib.ReverseListFunc,
		"rsadecrypt":       stringFunc(rsaDecrypt, "ciphertext", "privatekey"),
		"sensitive":        markFunc(func(v cty.Value) cty.Value { return v.Mark(Sensitive) }),
		"setintersection":  stdlib.SetIntersectionFunc,
		"setproduct":       stdlib.SetProductFunc,
		"setsubtract":      stdlib.SetSubtractFunc,
		"setunion":         stdlib.SetUnionFunc,
		"signum":           stdlib.SignumFunc,
		"slice":            stdlib.SliceFunc,
		"sort":             stdlib.SortFunc,
		"split":            stdlib.SplitFunc,
		"startswith":       startsWithFunc,
		"strcontains":      strContainsFunc,
		"strrev":           stdlib.ReverseFunc,
		"substr":           stdlib.SubstrFunc,
		"sum":              sumFunc,
		"textdecodebase64": stringFunc(textDecodeBase64, "source", "encoding"),
		"textencodebase64": stringFunc(textEncodeBase64, "string", "encoding"),
		"timeadd":          stdlib.TimeAddFunc,
		"timecmp":          timeCmpFunc,
		"timestamp":        unknownStringFunc,
		"title":            stdlib.TitleFunc,
		"tobool":           toFunc(cty.Bool),
		"tolist":           toFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":            toFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber":         toFunc(cty.Number),
		"toset":            toFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         toFunc(cty.String),
		"transpose":        transposeFunc,
		"trim":             stdlib.TrimFunc,
		"trimprefix":       stdlib.TrimPrefixFunc,
		"trimspace":        stdlib.TrimSpaceFunc,
		"trimsuffix":       stdlib.TrimSuffixFunc,
		"upper":            stdlib.UpperFunc,
		"urlencode":        neverNull(encoding.URLEncodeFunc),
		"uuid":             unknownStringFunc,
		"uuidv5":           neverNull(uuid.V5Func),
		"values":           stdlib.ValuesFunc,
		"yamldecode":       yamlDecodeFunc,
		"yamlencode":       ctyyaml.YAMLEncodeFunc,
		"zipmap":           stdlib.ZipmapFunc,
	})
	return table
})
