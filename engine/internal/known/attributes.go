package known

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
)

// computing describes the attributes of one object, on which they all wait.
type computing []string

func (c computing) after(prefix, lacks string) []result.Piece {
	return append(pieces.Known(prefix), result.Piece{Hole: &result.Hole{NotEmpty: true, Lacks: lacks, WaitsFor: c}})
}

func textOf(parts ...[]result.Piece) *result.Partial {
	return &result.Partial{Kind: result.Text, Pieces: pieces.Join(parts...)}
}

// many is a list of any length.
func (c computing) many(member *result.Partial) *result.Partial {
	return &result.Partial{Kind: result.List, Members: []result.Member{{Value: member, Repeats: true}}, WaitsFor: c}
}

// blocks is a list of objects, of whose other attributes nothing is known.
func (c computing) blocks(name string, value *result.Partial, others ...string) *result.Partial {
	object := &result.Partial{Kind: result.Map}
	put(object, name, value, false)
	for _, other := range others {
		put(object, other, &result.Partial{WaitsFor: c}, false)
	}
	return c.many(inKeyOrder(object))
}

// notInAddresses is what an IPv4 address lacks.
var notInAddresses = strings.ReplaceAll(notInNumbers, ".", "")

// network is the range of a VPC or a subnet. AWS allows no other sizes.
func (c computing) network(otherwise ...*result.Partial) *result.Partial {
	for size := 16; size <= 28; size++ {
		otherwise = append(otherwise, textOf(c.after("", notInAddresses), pieces.Known("/"+strconv.Itoa(size))))
	}
	return OneOf(&result.Partial{WaitsFor: c}, otherwise...)
}

// Attribute is what holds of an attribute that a provider computes, or nil if nothing does. Its arguments are those of Computed.
func Attribute(address, resourceType, attribute string, names func() map[string]*result.Partial) *result.Partial {
	c := computing{address}
	switch resourceType + "." + attribute {
	case "aws_eks_cluster.identity":
		return c.blocks("oidc", c.blocks("issuer", textOf(c.after("https://oidc", plain+"/:"), c.after("/id/", plain+"/:."))))
	case "aws_db_instance.master_user_secret", "aws_rds_cluster.master_user_secret", "aws_docdb_cluster.master_user_secret":
		return c.blocks("secret_arn", textOf(c.after("arn:", plain)), "kms_key_id", "secret_status")
	case "aws_organizations_organization.accounts", "aws_organizations_organization.non_master_accounts", "aws_organizations_organizational_unit_child_accounts.accounts":
		return c.blocks("id", textOf(c.after("", notInNumbers)), "arn", "email", "joined_method", "joined_timestamp", "name", "state", "status")
	case "aws_iam_roles.arns", "aws_iam_users.arns":
		set := c.many(textOf(c.after("arn:", "*")))
		set.Unordered = true
		return set
	case "aws_availability_zones.names", "aws_availability_zones.zone_ids", "aws_subnets.ids", "aws_security_groups.ids":
		return c.many(textOf(c.after("", plain+",/:")))
	case "aws_vpc.cidr_block", "aws_default_vpc.cidr_block":
		return c.network()
	case "aws_subnet.cidr_block":
		return c.network(text(""), null) // it may have only IPv6 addresses
	case "aws_eip.public_ip":
		return textOf(c.after("", notInAddresses))
	case "aws_organizations_organization.master_account_id", "aws_organizations_account.id":
		return textOf(c.after("", notInNumbers))
	case "aws_s3_bucket.bucket", "aws_sqs_queue.url", "aws_lb.dns_name", "aws_lb.arn_suffix", "aws_db_instance.resource_id", "aws_rds_cluster.cluster_resource_id",
		"random_id.hex", "random_id.dec":
		return textOf(c.after("", lacking(plain, orDefault(cmp.Or(names()["prefix"], null), ""))))
	default:
		return Computed(address, resourceType, attribute, names)
	}
}
