package known

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
)

// generatesIDs matches the types whose ids are generated, or put together from the arguments that name the object.
var generatesIDs = regexp.MustCompile(`^(aws_|azurerm_|azuread_|google_|null_|local_|tls_|time_|terraform_data$|random_(id|uuid|integer|pet)$)`)

// naming matches the arguments that an id or an ARN may repeat.
var naming = regexp.MustCompile(`(^|_)(name|prefix|separator|key|bucket|id|identifier|path|part|family|alias|domain|role|user|group|topic|url|member|arn)$`)

// freeText matches those of them whose text AWS does not restrict.
var freeText = regexp.MustCompile(`^(key|path|alarm_name|arn)$`)

// Names reports whether an id or an ARN may repeat an argument.
func Names(argument string) bool { return naming.MatchString(argument) }

// plainAttributes are never empty, and have none of the characters in plain.
var plainAttributes = map[string][]string{
	"aws_partition":         {"partition", "dns_suffix", "reverse_dns_prefix"},
	"aws_region":            {"name", "region", "endpoint"},
	"aws_service_principal": {"name", "suffix", "region"},
	"aws_caller_identity":   {"user_id"},
	"aws_ecr_repository":    {"repository_url", "registry_id"},
	"aws_kms_key":           {"key_id"},
	"aws_iam_role":          {"unique_id"},
	"aws_s3_bucket":         {"bucket_domain_name", "bucket_regional_domain_name"},
	"google_project":        {"number"},

	"google_service_account": {"email", "name", "unique_id"},
}

// notInNumbers is all of printable ASCII but the digits.
const notInNumbers = plain + " !#$%'()+,-./:;=@[]^_`|~abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Computed is what holds of an attribute that a provider computes, or nil if
// nothing does. names gives the written arguments for which Names is true.
func Computed(address, resourceType, attribute string, names func() map[string]*result.Partial) *result.Partial {
	after := func(prefix, lacks string) *result.Partial {
		pieces := []result.Piece{{Text: prefix}, {Hole: &result.Hole{NotEmpty: true, Lacks: lacks, WaitsFor: []string{address}}}}
		return &result.Partial{Kind: result.Text, Pieces: slices.DeleteFunc(pieces, func(p result.Piece) bool { return p == result.Piece{} })}
	}
	if p := cmp.Or(identityARN(address, resourceType, attribute, names), shaped(address, resourceType, attribute, names)); p != nil {
		return p
	}
	isAWS := strings.HasPrefix(resourceType, "aws_")
	switch {
	case resourceType == "aws_caller_identity" && (attribute == "account_id" || attribute == "id"):
		return after("", notInNumbers)
	case attribute == "id" && generatesIDs.MatchString(resourceType):
		return after("", lacking(plain, slices.Collect(maps.Values(names()))...))
	case attribute == "id":
		return after("", "")
	case isAWS && attribute == "arn":
		return after("arn:", notInARN(names()))
	case isAWS && strings.HasSuffix(attribute, "_arn"):
		return OneOf(&result.Partial{WaitsFor: []string{address}}, after("arn:", notInARN(names())), text(""), null)
	case isAWS && attribute == "name" && names()["name_prefix"] != nil && IsSet(names()["name_prefix"]):
		return after("", lacking(plain, names()["name_prefix"]))
	case resourceType == "google_service_account" && attribute == "member":
		return after("serviceAccount:", plain)
	case slices.Contains(plainAttributes[resourceType], attribute):
		return after("", plain)
	default:
		return nil
	}
}

// Identified notes in the holes of an id or an arn whose it is. It takes a result of Attribute that is not shared yet.
func Identified(p *result.Partial, address, attribute string) *result.Partial {
	if p == nil || attribute != "id" && attribute != "arn" {
		return p
	}
	whole := &result.Identifier{Address: address, Attribute: attribute, Pieces: pieces.Join(p.Pieces)}
	for _, piece := range p.Pieces {
		if piece.Hole != nil {
			piece.Hole.From = whole
		}
	}
	return p
}

// shapes gives the form of attributes. Each % stands for text that is not empty, and has no slash or colon,
// and {name} for that argument.
// A key holds for a resource and a data source, unless it starts with one of those words.
var shapes = map[string]string{
	"resource.aws_lambda_function.arn": "arn:%:lambda:%:%:function:%",

	"azurerm_client_config.subscription_id": "%",
	"azurerm_client_config.tenant_id":       "%",
	"azurerm_management_group.id":           "/providers/Microsoft.Management/managementGroups/%",
	"azurerm_resource_group.id":             "/subscriptions/%/resourceGroups/%",
	"azurerm_subscription.subscription_id":  "%",
	"data.azurerm_subscription.id":          "/subscriptions/%",

	"resource.azurerm_container_registry.id": "/subscriptions/%/resourceGroups/%/providers/Microsoft.ContainerRegistry/registries/%",
	"resource.azurerm_key_vault.id":          "/subscriptions/%/resourceGroups/%/providers/Microsoft.KeyVault/vaults/%",
	"resource.azurerm_kubernetes_cluster.id": "/subscriptions/%/resourceGroups/%/providers/Microsoft.ContainerService/managedClusters/%",
	"resource.azurerm_storage_account.id":    "/subscriptions/%/resourceGroups/%/providers/Microsoft.Storage/storageAccounts/%",
	"resource.azurerm_subnet.id":             "/subscriptions/%/resourceGroups/%/providers/Microsoft.Network/virtualNetworks/%/subnets/%",
	"resource.azurerm_virtual_network.id":    "/subscriptions/%/resourceGroups/%/providers/Microsoft.Network/virtualNetworks/%",

	"resource.google_organization_iam_custom_role.id":   "organizations/%/roles/%",
	"resource.google_organization_iam_custom_role.name": "organizations/%/roles/%",
	"resource.google_project_iam_custom_role.id":        "projects/%/roles/%",
	"resource.google_project_iam_custom_role.name":      "projects/%/roles/%",

	"google_compute_default_service_account.email":  "%-compute@developer.gserviceaccount.com",
	"google_compute_default_service_account.member": "serviceAccount:%-compute@developer.gserviceaccount.com",
	"resource.google_service_account.email":         "{account_id}@%.iam.gserviceaccount.com",
	"resource.google_service_account.member":        "serviceAccount:{account_id}@%.iam.gserviceaccount.com",
}

func isDataSource(address, resourceType string) bool {
	return strings.Contains("."+address, ".data."+resourceType+".")
}

var argumentInShape = regexp.MustCompile(`\{\w+\}`)

func shaped(address, resourceType, attribute string, names func() map[string]*result.Partial) *result.Partial {
	name, mode := resourceType+"."+attribute, "resource."
	if isDataSource(address, resourceType) {
		mode = "data."
	}
	shape := cmp.Or(shapes[name], shapes[mode+name])
	// Azure Resource Manager puts whatever is made in a resource group below that group.
	inGroup := shape == "" && mode == "resource." && attribute == "id" && strings.HasPrefix(resourceType, "azurerm_") && names()["resource_group_name"] != nil
	if inGroup {
		shape = shapes["azurerm_resource_group.id"] + "/"
	} else if shape == "" {
		return nil
	}
	shape = argumentInShape.ReplaceAllStringFunc(shape, func(argument string) string {
		written, _ := stringOf(cmp.Or(names()[strings.Trim(argument, "{}")], null))
		return cmp.Or(written, "%")
	})
	p, lacks := &result.Partial{Kind: result.Text}, plain+"/:"
	if strings.HasPrefix(shape, "projects/") {
		// The id of a project within a domain has a colon.
		lacks = plain + "/"
	}
	for i, text := range strings.Split(shape, "%") {
		if i > 0 {
			p.Pieces = append(p.Pieces, result.Piece{Hole: &result.Hole{NotEmpty: true, Lacks: lacks, WaitsFor: []string{address}}})
		}
		if text != "" {
			p.Pieces = append(p.Pieces, result.Piece{Text: text})
		}
	}
	if inGroup {
		rest := &result.Hole{NotEmpty: true, Lacks: lacking(plain, slices.Collect(maps.Values(names()))...), WaitsFor: []string{address}}
		p.Pieces = append(p.Pieces, result.Piece{Hole: rest})
	}
	return p
}

// adminPolicies are AWS's own, in every account. A second policy of such a name would make a search for it fail.
var adminPolicies = []string{"AdministratorAccess", "IAMFullAccess", "PowerUserAccess"}

// iamKinds gives what an IAM object's ARN calls it, and the argument that it ends with.
var iamKinds = map[string][2]string{
	"aws_iam_group": {"group", "name"}, "aws_iam_instance_profile": {"instance-profile", "name"}, "aws_iam_policy": {"policy", "name"},
	"aws_iam_role": {"role", "name"}, "aws_iam_user": {"user", "name"}, "aws_iam_saml_provider": {"saml-provider", "name"},
	"aws_iam_openid_connect_provider": {"oidc-provider", "url"},
}

// identityARN is arn:PARTITION:iam::ACCOUNT:KIND/PATH/NAME. Only a data source can find one of AWS's own, or by a name in another case.
func identityARN(address, resourceType, attribute string, names func() map[string]*result.Partial) *result.Partial {
	kind, isIAM := iamKinds[resourceType]
	if !isIAM || attribute != "arn" {
		return nil
	}
	hole := func(notEmpty bool, lacks string) result.Piece {
		return result.Piece{Hole: &result.Hole{NotEmpty: notEmpty, Lacks: lacks, WaitsFor: []string{address}}}
	}
	found := isDataSource(address, resourceType)
	account, rest := hole(true, notInNumbers), []result.Piece{{Text: ":" + kind[0] + "/"}, hole(true, notInARN(names()))}
	if found {
		account = hole(true, plain+":/")
	}
	switch name, known := stringOf(orDefault(cmp.Or(names()[kind[1]], null), "")); {
	case !known || name == "":
	case found && kind[0] == "policy" && slices.Contains(adminPolicies, name) && names()["path_prefix"] == nil:
		account, rest = result.Piece{Text: "aws"}, []result.Piece{{Text: ":policy/" + name}}
	case kind[1] == "url":
		rest = []result.Piece{{Text: ":oidc-provider/" + strings.TrimPrefix(name, "https://")}}
	case !found || kind[0] == "policy":
		rest = []result.Piece{{Text: ":" + kind[0]}, hole(false, notInARN(names())), {Text: "/" + name}}
	}
	return &result.Partial{Kind: result.Text, Pieces: append([]result.Piece{{Text: "arn:"}, hole(true, plain+":/"), {Text: ":iam::"}, account}, rest...)}
}

func notInARN(names map[string]*result.Partial) string {
	lacks := plain
	for name, p := range names {
		if freeText.MatchString(name) {
			lacks = lacking(lacks, p)
		} else if p.Kind == result.Text || p.Kind == result.Primitive {
			lacks = lacking(lacks, text(strings.Join(textsOf(p), "")))
		}
	}
	return lacks
}
