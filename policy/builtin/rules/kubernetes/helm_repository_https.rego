# METADATA
# title: Helm charts are fetched over HTTPS
# description: Anyone on the path can replace a chart that comes over HTTP, and it runs in the cluster.
# custom:
#   level: overridable
#   severity: high
#   fix: Use an `https://` or `oci://` address.
package stackgate.resource.helm_repository_https

deny contains {"msg": "The chart is fetched over HTTP. Use an https:// address.", "attribute": argument} if {
	input.type == "helm_release"
	some argument in ["repository", "chart"]
	startswith(input.after[argument], "http://")
	not regex.match(`^http://(localhost|127\.0\.0\.1)[:/]`, input.after[argument])
}
