package builtin_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// kind is one sort of problem, on every type that can have it.
type kind struct {
	name string
	// rules is a list with spaces.
	rules string
	// arguments matches "type path" for each argument of this kind. It is empty if the kind is not told by a name.
	arguments string
	// exempt leads from such a pattern to the reason why no rule reads the argument.
	exempt map[string]string
}

const notIAM = "It is not an IAM policy."

var kinds = []kind{
	{
		name: "Open to every account", rules: "aws_resource_policy_not_public aws_iam_role_trust_restricted aws_service_access_has_source " +
			"aws_lambda_not_public aws_s3_acl_private aws_s3_access_block_complete aws_snapshot_not_public azure_storage_container_private " +
			"azure_images_private azure_registry_private google_iam_not_public google_identity_pool_restricted kubernetes_bindings_name_subjects",
		arguments: `^aws\S* (\S*\.)?(policy|access_polic(y|ies)|\w*policy_document|resource_policy|assume_role_policy|acl|shared_accounts|block_public_acls|allowed_principals)$` +
			`|^azurerm\S* (container_access_type|anonymous_pull_enabled)$|^google\S* (members?|policy_data|entity|role_entity|\w+_acl|(access\.)?(special_group|iam_member))$` +
			`|^kubernetes\S* role_ref$`,
		exempt: map[string]string{
			`^aws_(iam_\w*policy|iot_policy) policy|^aws_iam_role inline_policy`:   "It is an identity's policy, which has no principal.",
			`^aws_transfer_(access|user) `:                                         "A session policy can only take away.",
			`^aws_vpc_endpoint(_policy)? `:                                         "It filters what leaves a VPC, and grants nothing.",
			`^aws_odb_network `:                                                    "It is the policy of a VPC endpoint.",
			`^aws_(ecr_lifecycle|opensearchserverless_\w+|\w+data_protection)_pol`: notIAM,
			`^aws_(cloudwatch_log_(account|index)_policy|networkmanager_\w+) `:     notIAM,
			`^aws_(iot_policy_attachment|ses_receipt_filter|verifiedaccess_\w+) `:  notIAM,
			`^aws_(imagebuilder_lifecycle|resiliencehub_resiliency)_policy `:       notIAM,
			`^google_project_iam_member_remove `:                                   "It takes a role away.",
			`^google_access_context_manager_`:                                      "It is a condition, and grants nothing.",
		},
	},
	{
		name: "Administrator, or able to become one", rules: "aws_iam_no_wildcard_actions aws_iam_no_administrator_access aws_iam_no_privilege_escalation " +
			"azure_role_no_wildcard azure_role_no_privilege_escalation azure_no_administrator_assignments azure_no_directory_administrators google_iam_no_basic_roles " +
			"google_iam_no_privilege_escalation google_instance_own_service_account kubernetes_role_no_wildcard kubernetes_no_privilege_escalation",
		arguments: `^aws_(iam|ssoadmin|rolesanywhere)\S* (inline_policy|policy|(managed_)?policy_arns?)$|^azurerm\S* (role_definition_(id|name)|permissions\.actions)$` +
			`|^google\S* (service_account\.scopes|node_config\.oauth_scopes)$|^google_\w+_role permissions$|^kubernetes\S* rule\.verbs$`,
		exempt: map[string]string{
			`^aws_rolesanywhere_profile `:                       "A session policy can only take away.",
			`^azurerm_(cosmosdb|key_vault|marketplace)_`:        "These roles reach one service only.",
			`^azurerm_pim_eligible_role_assignment `:            "The role must be asked for each time, which is the remedy.",
			`^azurerm_role_(definition|management_policy) role`: "It assigns nothing.",
		},
	},
	{
		name: "Open to the internet", rules: "aws_admin_ports_closed aws_database_ports_closed aws_database_not_public aws_eks_endpoint_restricted " +
			"azure_admin_ports_closed azure_database_ports_closed azure_database_firewall_restricted azure_network_rules_restrict " +
			"azure_aks_endpoint_restricted google_admin_ports_closed google_database_ports_closed google_sql_not_public " +
			"google_gke_endpoint_restricted kubernetes_service_ports_closed",
		arguments: `^aws\S* (publicly_accessible|(ingress\.)?(ipv6_)?cidr_blocks|ingress\.cidr_block|cidr_ipv[46]|\S+\.(public_access_cidrs|ip_range|cidrs))$` +
			`|^azurerm\S* (\S*\.)?(start_ip\w*|ip_rules|ip_range(_filter)?|ip_mask|allowed_ip(s|_ranges)|authorized_ip_ranges|source_address_prefix(es)?)$` +
			`|^google\S* (\S*\.)?(source_ranges|src_ip_ranges|authorized_networks\.value|cidr_blocks\.cidr_block|authorized_external_networks)$` +
			`|^kubernetes\S* spec\.load_balancer_source_ranges$`,
		exempt: map[string]string{
			`^aws_(default_)?network_acl `:                      "An ACL is open by default, and security groups stand behind it.",
			`^aws_vpc_security_group_egress_rule `:              "It is for outbound traffic.",
			`^aws_route53_cidr_location |remote_network_config`: "The ranges route traffic, and admit nobody.",
			`^aws_(sagemaker_workforce|workspacesweb_\w+) `:     "It is a sign-in page, which is open by default.",
			`^google_compute_\w*security_policy`:                "Cloud Armor stands before sites that are meant for the public.",
		},
	},
	{
		name: "No sign-in", rules: "aws_sign_in_required aws_lambda_url_authenticated azure_sign_in_required azure_aks_rbac azure_linux_vm_no_password " +
			"google_sign_in_required google_redis_auth google_gke_no_legacy_abac helm_release_sign_in kubernetes_sign_in_required",
		arguments: `^aws\S* (\S*\.)?(allow_unauthenticated_identities|unauthenticated|anonymous_auth_enabled|no_password_required|authentication_mode\.type)$` +
			`|^aws\S* (authorization|authorization_type)$|^azurerm\S* (\S*\.)?(authentication_enabled|anonymous_connections_enabled|disable_password_authentication)$` +
			`|^google\S* (auth_enabled|authorization_mode|invoker_iam_disabled)$`,
		exempt: map[string]string{`^aws_cloudwatch_event_connection `: "It says how AWS signs in to another service."},
	},
	{
		name: "Consoles and management endpoints", rules: "aws_serial_console_off aws_instance_imdsv2 azure_management_endpoints_closed " +
			"google_serial_console_off google_gke_no_client_certificate",
		arguments: `^aws\S* (\S*\.)?http_tokens$|^azurerm\S* (\S*\.)?(remote_debugging_enabled|public_data_endpoint_enabled)$` +
			`|^google_(compute|container_(cluster|node_pool)|dataproc|notebooks|workbench)\S* (\S*\.)?metadata$`,
		exempt: map[string]string{`log_config|^google_compute_instance_settings `: "It is not an instance's metadata."},
	},
	{
		name: "Not encrypted at rest", rules: "aws_database_encrypted aws_ebs_volume_encrypted aws_efs_encrypted aws_elasticache_encrypted " +
			"aws_instance_disks_encrypted aws_kinesis_encrypted aws_opensearch_encrypted aws_redshift_encrypted aws_sqs_encrypted aws_storage_encrypted " +
			"azure_sql_encrypted azure_storage_encrypted",
		arguments: `^aws\S* (\S*\.)?((storage_|cache_data_)?encrypted|(at_rest|\w+_volume)_encryption_enabled|(encrypt_at_rest|server_side_encryption)\.enabled|encryption_disabled)$` +
			`|^azurerm\S* ((data_)?encrypted|(disk|transparent_data)_encryption_enabled)$`,
		exempt: map[string]string{
			`^aws_(ami|ami_copy|ebs_snapshot_(copy|import)|dlm_lifecycle_policy) `: "A copy is encrypted if its source is, and the source is judged.",
			`^aws_dynamodb_table `:                              "Tables are always encrypted; this chooses the key.",
			`^aws_kinesis_firehose_delivery_stream `:            "Records are held only until they are delivered.",
			`^aws_imagebuilder_container_recipe `:               "The disk lasts for one build.",
			`^azurerm_automation_variable_(bool|datetime|int) `: "Such a value is no secret.",
		},
	},
	{
		name: "Plain text", rules: "aws_connections_encrypted aws_cloudfront_https aws_elasticache_tls aws_lb_listener_https aws_msk_tls aws_opensearch_https " +
			"azure_app_https azure_app_no_plain_ftp azure_connections_encrypted azure_redis_tls azure_storage_https google_connections_encrypted " +
			"google_sql_tls kubernetes_ingress_tls helm_repository_https",
		arguments: `^aws\S* (\S*\.)?(viewer_protocol_policy|enforce_https|require_tls|tls_enabled|transit_encryption_enabled|client_broker|in_cluster|ssl_mode|node_to_node_encryption)$` +
			`|^azurerm\S* (\S*\.)?(https_only\w*|https_traffic_only_enabled|ssl_enforcement_enabled|non_ssl_port_enabled|ftps_state|client_protocol|allow_insecure_connections|is_http_allowed)$` +
			`|^google\S* (\S*\.)?(ssl_mode|transit_encryption_mode|https_trigger_security_level|handlers\.security_level)$|^kubernetes\S* spec\.tls$|^helm\S* repository$`,
		exempt: map[string]string{
			`^aws_dms_s3_endpoint `: "S3 is always reached over HTTPS.",
		},
	},
	{
		name: "Old TLS", rules: "aws_modern_tls aws_cloudfront_modern_tls aws_lb_listener_modern_tls azure_modern_tls google_ssl_policy_modern_tls",
		arguments: `^aws\S* (\S*\.)?((tls_)?security_policy|ssl_policy|minimum_protocol_version)$` +
			`|^azurerm\S* (\S*\.)?(\w*min\w*_tls_version\w*|tls_min_version|min_protocol_version|\w*tls1[01]\w*)$|^google\S* min_tls_version$`,
		exempt: map[string]string{`^google_network_security_tls_inspection_policy `: "It inspects other parties' traffic."},
	},
	{
		name: "Workloads that can take over their node", rules: "aws_containers_not_privileged google_gke_nodes_protected kubernetes_no_privileged_containers " +
			"kubernetes_no_host_namespaces kubernetes_no_dangerous_capabilities kubernetes_no_sensitive_host_paths kubernetes_manifest_not_privileged " +
			"helm_release_not_privileged",
		arguments: `^(aws|kubernetes)\S* (\S*\.)?(privileged(_mode)?|host_pid|pid_mode|host_path|container_definitions|manifest)$|^google\S* \S*workload_metadata_config$|^helm\S* values$`,
		exempt: map[string]string{
			`^aws_codebuild_project `:            "Each build has a machine of its own, and needs this to build images.",
			`^aws_rds_custom_db_engine_version `: "It is another thing of that name.",
		},
	},
	{name: "Credentials in the code", rules: "resource_credentials_not_in_code provider_credentials_not_in_code"},
	{name: "Keys copied into settings", rules: "aws_access_key_not_copied google_account_key_not_copied"},
	{name: "Data that is deleted", rules: "aws_data_not_deleted azure_data_not_deleted google_data_not_deleted kubernetes_data_not_deleted"},
}

// reads reports whether a rule is run for a type, and names the argument itself or in a helper.
func (r rule) reads(resourceType, path string) bool {
	named := strings.Contains(r.source, path[strings.LastIndex(path, ".")+1:])
	if r.Types == nil {
		return named && (strings.Contains(resourceType, "_iam_") && !strings.HasSuffix(resourceType, "_remove") ||
			strings.Contains(r.source, `"`+resourceType+`"`))
	}
	return named && slices.Contains(r.Types, resourceType)
}

func TestKindsAreCoveredOnEveryType(t *testing.T) {
	var all []string
	for name, arguments := range realSchemas(t) {
		for path, argument := range arguments {
			if argument.settable && strings.Count(path, ".") < 7 && !strings.HasPrefix(name, "aws_wafv2") && !strings.HasPrefix(name, "aws_quicksight") {
				all = append(all, name+" "+path)
			}
		}
	}
	slices.Sort(all)
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) { checkKind(t, k, all) })
	}
}

func checkKind(t *testing.T, k kind, all []string) {
	t.Helper()
	rules := slices.DeleteFunc(readRules(t), func(r rule) bool { return !slices.Contains(strings.Fields(k.rules), r.Name) })
	if len(rules) != len(strings.Fields(k.rules)) {
		t.Errorf("only %d of these rules exist: %s", len(rules), k.rules)
	}
	if k.arguments == "" {
		return
	}
	pattern, unused := regexp.MustCompile(k.arguments), maps.Clone(k.exempt)
	for _, line := range all {
		name, path, _ := strings.Cut(line, " ")
		if !pattern.MatchString(line) || slices.ContainsFunc(rules, func(r rule) bool { return r.reads(name, path) }) {
			continue
		}
		exempt := false
		for exemption := range k.exempt {
			if regexp.MustCompile(exemption).MatchString(line) {
				exempt = true
				delete(unused, exemption)
			}
		}
		if !exempt {
			t.Errorf("%s is neither covered nor exempt", line)
		}
	}
	for exemption := range unused {
		t.Errorf("nothing needs the exemption %s", exemption)
	}
}
