# stackgate's settings. A pull request is judged by its base branch's copy.

# Run the built-in rules as well as those in policy/.
target "**" {
  policies = ["builtin", "policy"]
}

# Directories that are not checked:
# exclude = ["**/examples"]

# Whose approving review can lift an overridable finding:
# override {
#   users = ["a-login"]
# }

# An exception, with its reason and its last day:
# waiver {
#   rule    = "owner_tag"
#   address = "aws_s3_bucket.scratch"
#   reason  = "Shared by every team."
#   expires = "2099-01-31"
# }
