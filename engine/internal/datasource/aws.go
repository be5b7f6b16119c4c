package datasource

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// partition is a group of AWS regions.
type partition struct {
	id, dnsSuffix string
	regions       *regexp.Regexp
	// ownPrincipals lists the services whose principals end in dnsSuffix, and not in amazonaws.com.
	ownPrincipals []string
}

// A region that none of these has stays without a partition.
var partitions = []partition{
	{"aws", "amazonaws.com", regions("us|eu|ap|sa|ca|me|af|il|mx"), nil},
	{"aws-us-gov", "amazonaws.com", regions("us-gov"), nil},
	{"aws-cn", "amazonaws.com.cn", regions("cn"), []string{"codedeploy", "ec2", "elasticmapreduce", "logs", "s3"}},
	{"aws-iso", "c2s.ic.gov", regions("us-iso"), []string{"cloudhsm", "config", "logs", "workspaces"}},
	{"aws-iso-b", "sc2s.sgov.gov", regions("us-isob"), []string{"dms", "logs"}},
	{"aws-iso-e", "cloud.adc-e.uk", regions("eu-isoe"), nil},
	{"aws-iso-f", "csp.hci.ic.gov", regions("us-isof"), nil},
	{"aws-eusc", "amazonaws.eu", regions("eusc-de"), nil},
}

func regions(prefixes string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + prefixes + `)-[a-z]+-\d+$`)
}

func partitionOf(region string) (partition, bool) {
	i := slices.IndexFunc(partitions, func(p partition) bool { return p.regions.MatchString(region) })
	return partitions[max(i, 0)], i >= 0
}

// fromAWS holds the data sources that the aws provider answers from its configuration.
var fromAWS = map[string]func(Instance) map[string]cty.Value{
	"aws_partition": awsPartition, "aws_region": awsRegion, "aws_default_tags": awsDefaultTags,
	"aws_service_principal": awsServicePrincipal, "aws_arn": awsARN,
}

func texts(values map[string]string) map[string]cty.Value {
	converted := map[string]cty.Value{}
	for name, text := range values {
		converted[name] = cty.StringVal(text)
	}
	return converted
}

// text is empty for what is null or unknown.
func text(v cty.Value) string {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return ""
	}
	return v.AsString()
}

// region is that of the first of the arguments that is set, or else the provider's. It is empty if that is not known.
func (i Instance) region(arguments ...string) string {
	for _, name := range arguments {
		if v := i.argument(name); !v.IsNull() {
			return text(v)
		}
	}
	return i.Settings().Region
}

func awsPartition(i Instance) map[string]cty.Value {
	p, ok := partitionOf(i.region())
	if !ok {
		return nil
	}
	labels := strings.Split(p.dnsSuffix, ".")
	slices.Reverse(labels)
	return texts(map[string]string{"id": p.id, "partition": p.id, "dns_suffix": p.dnsSuffix, "reverse_dns_prefix": strings.Join(labels, ".")})
}

func awsRegion(i Instance) map[string]cty.Value {
	region := i.region("name", "region")
	if region == "" || !i.argument("endpoint").IsNull() {
		return nil
	}
	values := map[string]string{"id": region, "name": region, "region": region}
	if p, ok := partitionOf(region); ok {
		values["endpoint"] = "ec2." + region + "." + p.dnsSuffix
	}
	return texts(values)
}

func awsDefaultTags(i Instance) map[string]cty.Value {
	values := map[string]cty.Value{}
	if tags := i.Settings().DefaultTags; tags.IsKnown() {
		values["tags"] = tags
	}
	if p, ok := partitionOf(i.region()); ok {
		values["id"] = cty.StringVal(p.id)
	}
	return values
}

func awsServicePrincipal(i Instance) map[string]cty.Value {
	service, region := text(i.argument("service_name")), i.region("region")
	p, ok := partitionOf(region)
	if !ok || service == "" {
		return nil
	}
	// Older providers differ on these two.
	if p.id == "aws-cn" && (service == "ec2" || service == "s3") && !i.Settings().atLeast("6.46") {
		return nil
	}
	suffix := "amazonaws.com"
	if slices.Contains(p.ownPrincipals, service) {
		suffix = p.dnsSuffix
	}
	return texts(map[string]string{"id": service + "." + region + "." + suffix, "name": service + "." + suffix, "suffix": suffix, "region": region})
}

func awsARN(i Instance) map[string]cty.Value {
	arn := text(i.argument("arn"))
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return nil
	}
	return texts(map[string]string{"id": arn, "partition": parts[1], "service": parts[2], "region": parts[3], "account": parts[4], "resource": parts[5]})
}
