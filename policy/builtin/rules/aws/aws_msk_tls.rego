# METADATA
# title: MSK clusters require TLS from clients
# description: In plain text, messages can be read and changed on the network.
# custom:
#   severity: high
#   aliases: [CKV_AWS_81, AWS-0073, AVD-AWS-0073, aws-msk-enable-in-transit-encryption]
#   fix: Set `client_broker = "TLS"` in `encryption_in_transit`.
package stackgate.resource.aws_msk_tls

deny contains {
	"msg": "Clients may use plain text. Set client_broker = \"TLS\".",
	"attribute": "encryption_info[0].encryption_in_transit[0].client_broker", "set": "TLS",
} if {
	input.type == "aws_msk_cluster"
	input.after.encryption_info[0].encryption_in_transit[0].client_broker in {"PLAINTEXT", "TLS_PLAINTEXT"}
}
