# METADATA
# title: Container images name a version
# description: With `latest` or no tag, each restart may run different code, and a rollback has nothing to return to.
# custom:
#   level: advisory
#   severity: low
#   aliases: [CKV_K8S_14, KSV-0013, AVD-KSV-0013, KSV013]
#   fix: Add a version tag or a digest to the image.
package stackgate.resource.kubernetes_images_pinned

import data.stackgate.lib.builtin.pods

deny contains {
	"msg": sprintf("Container %s has no image version. Add a tag or digest.", [container.name]),
	"attribute": concat(".", [place, "image"]),
} if {
	input.type in pods.types
	some place, container in pods.containers
	regex.match(`(^|/)[^/:@]+(:latest)?$`, container.image)
}
