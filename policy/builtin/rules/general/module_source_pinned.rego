# METADATA
# title: Remote modules are pinned
# description: >-
#   The lock file does not cover modules, so an unpinned one can change between the reviewed plan and the apply. A
#   well-known branch name, or a version range with no upper end, is a warning.
# custom:
#   level: overridable
#   severity: medium
#   aliases: [CKV_TF_1, CKV_TF_2]
#   fix: Set `version` for a registry module. Add `?ref=` with a tag or commit to a git source.
package stackgate.module.module_source_pinned

deny contains {"msg": "The registry module has no version. Set version.", "attribute": "source"} if {
	registry
	object.get(input, "version", "") == ""
}

deny contains {"msg": "The git source has no ref. Add ?ref= with a tag or commit.", "attribute": "source"} if {
	git
	not regex.match(`[?&]ref=[^&]`, input.source)
}

warn contains {"msg": "The version range has no upper end. Use an exact version or ~>.", "attribute": "version"} if {
	registry
	regex.match(`^(\s*(>=?|!=)[^,]+,?)+$`, input.version)
}

warn contains {"msg": "The ref is a branch, which moves. Use a tag or commit.", "attribute": "source"} if {
	git
	regex.match(`[?&]ref=(main|master|develop|trunk|HEAD)(&|$)`, input.source)
}

git if regex.match(`^(git::|git@|github\.com/|bitbucket\.org/)`, input.source)

# gitlab.com is a registry too, whose addresses have exactly three more parts.
git if {
	startswith(input.source, "gitlab.com/")
	not regex.match(`^gitlab\.com/[\w-]+/[\w-]+/\w+(//[^?]*)?$`, input.source)
}

registry if {
	not git
	regex.match(`^([\w-]+(\.[\w-]+)*(:\d+)?/)?[\w-]+/[\w-]+/\w+(//.*)?$`, input.source)
}
