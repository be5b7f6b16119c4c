package inputs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stackgate/stackgate/internal/plandoc"
)

// inHCL has, for each rule's body in Rego, the condition under which it passes. $name is an attribute that may be missing.
var inHCL = map[string]string{
	`not has_tag($A, "Owner")`:                        `core::try(attrs.tags_all["Owner"], "") != ""`,
	`region := $A.region; not region in regions`:      `$region == null || core::contains(["eu-west-1", "eu-central-1"], $region)`,
	`$A.associate_public_ip_address == true`:          `$associate_public_ip_address != true`,
	`"delete" in $R`:                                  `false`,
	`not $A.storage_encrypted == true`:                `$storage_encrypted == true`,
	`$A.publicly_accessible == true`:                  `$publicly_accessible != true`,
	`$A.backup_retention_period < 7`:                  `$backup_retention_period >= 7`,
	`$A.force_destroy == true`:                        `$force_destroy != true`,
	`not $A.block_public_acls`:                        `$block_public_acls == true`,
	`not $A.block_public_policy`:                      `$block_public_policy == true`,
	`not $A.ignore_public_acls`:                       `$ignore_public_acls == true`,
	`not $A.restrict_public_buckets`:                  `$restrict_public_buckets == true`,
	`$A.description == "Managed by Terraform"`:        `$description != "Managed by Terraform"`,
	`$A.protocol == "-1"`:                             `$protocol != "-1"`,
	`$A.description == null`:                          `$description != null`,
	`$A.to_port - $A.from_port > 100`:                 `$to_port - $from_port <= 100`,
	`not $A.encrypted`:                                `$encrypted == true`,
	`$A.size > 4096`:                                  `$size <= 4096`,
	`$A.type != "gp3"`:                                `$type == "gp3"`,
	`not startswith($A.path, "/app/")`:                `core::startswith($path, "/app/")`,
	`$A.retention_in_days < 7`:                        `$retention_in_days >= 7`,
	`not startswith($A.name, "/svc/")`:                `core::startswith($name, "/svc/")`,
	`$A.kms_key_id == null`:                           `$kms_key_id != null`,
	`$A.sqs_managed_sse_enabled == false`:             `$sqs_managed_sse_enabled != false`,
	`$A.message_retention_seconds < 3600`:             `$message_retention_seconds >= 3600`,
	`$A.visibility_timeout_seconds > 3600`:            `$visibility_timeout_seconds <= 3600`,
	"not regex.match(`^acme-[a-z0-9-]+$`, $A.bucket)": `core::length(core::regexall("^acme-[a-z0-9-]+$", $bucket)) > 0`,

	`t := $A.instance_type; not t in {"t3.micro", "t3.small", "m6i.large"}`: `core::contains(["t3.micro", "t3.small", "m6i.large"], $instance_type)`,
	`some m in $A.metadata_options; m.http_tokens != "required"`:            `core::length([for m in $metadata_options : m if core::try(m.http_tokens, "") != "required"]) == 0`,
	`object.get($A, "object_lock_enabled", false) == false`:                 `$object_lock_enabled != false`,
	`some i in $A.ingress; i.from_port <= 22; i.to_port >= 22`:              `core::length([for i in $ingress : i if i.from_port <= 22 && i.to_port >= 22]) == 0`,
	`some i in $A.ingress; some c in i.cidr_blocks; public(c)`:              `core::length(core::flatten([for i in $ingress : [for c in i.cidr_blocks : c if core::split(".", c)[0] != "10"]])) == 0`,
	`$A.type == "ingress"; "0.0.0.0/0" in $A.cidr_blocks`:                   `$type != "ingress" || !core::contains($cidr_blocks, "0.0.0.0/0")`,
	`some s in json.unmarshal($A.policy).Statement; s.Action == "*"`:        `core::length([for s in core::jsondecode($policy).Statement : s if core::try(s.Action, "") == "*"]) == 0`,
	`some s in json.unmarshal($A.policy).Statement; s.Resource == "*"`:      `core::length([for s in core::jsondecode($policy).Statement : s if core::try(s.Resource, "") == "*"]) == 0`,
}

var optionalAttribute = regexp.MustCompile(`\$(\w+)`)

const policyFile = `input "%[1]s-enforcement-level" {
  type    = string
  default = "mandatory"
}

resource_policy %[2]q %[1]q {
  enforcement_level = input.%[1]s-enforcement-level
  %[3]s
  locals {
%[4]s    compliant = %[5]s
  }

  enforce {
    condition     = local.compliant
    error_message = "This breaks %[1]s."
  }
}
`

// TerraformPolicies is the 50 rules as .policy.hcl files, in the manner of HashiCorp's library. Each is there
// so many times. The copies look at as many variants of the types, or all at the types themselves.
func TerraformPolicies(copies, variants int) Tree {
	tree := Tree{}
	for n := range copies {
		eachRule(func(number int, resourceType, body string) {
			name, operations, locals := variantOf(fmt.Sprintf("r%02d", number), n), "", ""
			if strings.Contains(body, "$R") {
				operations = `operations = ["delete"]`
			}
			condition := optionalAttribute.ReplaceAllStringFunc(inHCL[body], func(attribute string) string {
				if line := fmt.Sprintf("    %s = core::try(attrs.%[1]s, null)\n", attribute[1:]); !strings.Contains(locals, line) {
					locals += line
				}
				return "local." + attribute[1:]
			})
			tree[name+".policy.hcl"] = fmt.Sprintf(policyFile, name, variantOf(resourceType, n%variants), operations, locals, condition)
		})
	}
	return tree
}

// Companions is a saved plan of buckets, of which each but every hundredth has a resource for its
// versioning, and two policies that look for that: by a filter, and in a loop over the whole type.
func Companions(resources int) Tree {
	var changes []plandoc.Change
	for i := range resources {
		c := plandoc.Change{Mode: "managed", Type: "aws_s3_bucket", Name: fmt.Sprint("b", i/2), Provider: awsProvider}
		bucket := c.Name
		if i%2 == 1 {
			if c.Type += "_versioning"; i/2%100 == 0 {
				bucket = "elsewhere"
			}
		}
		c.Address, c.Body = c.Type+"."+c.Name, plandoc.Create(encode(object{"bucket": bucket}), []byte("{}"))
		changes = append(changes, c)
	}
	return Tree{"plan.json": string(plandoc.New(changes)), "policy/versioned.policy.hcl": `locals {
  all = core::getresources("aws_s3_bucket_versioning", {})
}

resource_policy "aws_s3_bucket" "by_filter" {
  enforce {
    condition = core::length(core::getresources("aws_s3_bucket_versioning", { bucket = attrs.bucket })) > 0
  }
}

resource_policy "aws_s3_bucket" "by_loop" {
  enforce {
    condition = core::length([for v in local.all : v if core::try(v.bucket, "") == attrs.bucket]) > 0
  }
}
`}
}
