package funcs

import (
	"math/big"
	"net"
	"regexp"
	"slices"

	"github.com/apparentlymart/go-cidr/cidr"
	cidrfuncs "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Terraform reads 010.0.0.0 as 10.0.0.0, and Go refuses it.
var leadingZeros = regexp.MustCompile(`\b0+([0-9a-fA-F])`)

func parsePrefix(prefix string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(leadingZeros.ReplaceAllString(prefix, "$1"))
	if err != nil {
		return nil, function.NewArgErrorf(0, "%q is not a CIDR prefix, such as 10.0.0.0/16", prefix)
	}
	return network, nil
}

// wholeNumber reads argument i as an integer of at most the given size.
func wholeNumber(args []cty.Value, i, bits int) (*big.Int, error) {
	number := args[i].AsBigFloat()
	if !number.IsInt() || number.MantExp(nil) > bits {
		return nil, function.NewArgErrorf(i, "a whole number that fits the prefix is required")
	}
	whole, _ := number.Int(nil)
	return whole, nil
}

func cidrParams(numbers ...string) []function.Parameter {
	params := stringParams("prefix")
	for _, name := range numbers {
		params = append(params, function.Parameter{Name: name, Type: cty.Number})
	}
	return params
}

var cidrHostFunc = typed(cty.String, cidrParams("hostnum"), func(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	number, err := wholeNumber(args, 1, 129)
	if err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), err
})

func cidrNetmask(args ...string) (string, error) {
	network, err := parsePrefix(args[0])
	if err != nil {
		return "", err
	}
	if network.IP.To4() == nil {
		return "", function.NewArgErrorf(0, "only IPv4 prefixes have a netmask")
	}
	return net.IP(network.Mask).String(), nil
}

var cidrSubnetFunc = typed(cty.String, cidrParams("newbits", "netnum"), func(args []cty.Value) (cty.Value, error) {
	network, err := parsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	bits, err := wholeNumber(args, 1, 8)
	if err != nil {
		return cty.NilVal, err
	}
	number, err := wholeNumber(args, 2, 128)
	if err != nil {
		return cty.NilVal, err
	}
	subnet, err := cidr.SubnetBig(network, int(bits.Int64()), number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
})

var cidrSubnetsFunc = function.New(&function.Spec{
	Params:       cidrParams(),
	VarParam:     &function.Parameter{Name: "newbits", Type: cty.Number},
	Type:         function.StaticReturnType(cty.List(cty.String)),
	RefineResult: notNull,
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		network, err := parsePrefix(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		return cidrfuncs.SubnetsFunc.Call(slices.Concat([]cty.Value{cty.StringVal(network.String())}, args[1:]))
	},
})
