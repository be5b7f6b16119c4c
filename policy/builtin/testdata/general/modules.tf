# TestFixtures makes this repository.

module "good" {
  source = "git::file:///modules.git?ref=v1.0.0"
}

# want: module_source_pinned deny
module "bad" {
  source = "git::file:///modules.git"
}

# want: module_source_pinned deny
module "branch" {
  source = "git::file:///modules.git?ref=main"
}
