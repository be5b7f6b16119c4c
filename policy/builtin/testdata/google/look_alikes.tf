# Settings that look safe and are not, beside ones that look unsafe and are not.

# want: google_identity_pool_restricted deny
resource "google_iam_workload_identity_pool_provider" "only_a_branch" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_condition                = "assertion.ref == 'refs/heads/main'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

# want: google_identity_pool_restricted deny
resource "google_iam_workload_identity_pool_provider" "any_subject" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_condition                = "assertion.sub != ''"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

# want: google_identity_pool_restricted deny
resource "google_iam_workload_identity_pool_provider" "mapped_branch" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_mapping                  = { "attribute.branch" = "assertion.ref", "attribute.ref" = "assertion.repository" }
  attribute_condition                = "attribute.branch == 'refs/heads/main'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

resource "google_iam_workload_identity_pool_provider" "mapped_repository" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_mapping                  = { "attribute.branch" = "assertion.ref", "attribute.ref" = "assertion.repository" }
  attribute_condition                = "attribute.ref == 'acme/app'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

resource "google_iam_workload_identity_pool_provider" "branch_and_owner" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_mapping                  = { "attribute.branch" = "assertion.ref", "attribute.ref" = "assertion.repository" }
  attribute_condition                = "assertion.ref == 'refs/heads/main' && assertion.repository_owner == 'acme'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

resource "google_iam_workload_identity_pool_provider" "owner_known_later" {
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
  attribute_mapping                  = { "attribute.branch" = "assertion.ref", "attribute.ref" = "assertion.repository" }
  attribute_condition                = "assertion.repository_owner == '${terraform_data.later.id}'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
}

# want: google_instance_own_service_account deny
resource "google_container_cluster" "provisioned_nodes" {
  remove_default_node_pool = true
  cluster_autoscaling {
    enabled = true
    auto_provisioning_defaults {
      oauth_scopes = ["https://www.googleapis.com/auth/cloud-platform"]
    }
  }
  private_cluster_config {
    enable_private_endpoint = true
  }
  name = "example"
}

resource "google_container_cluster" "provisioned_nodes_own_account" {
  remove_default_node_pool = true
  cluster_autoscaling {
    enabled = true
    auto_provisioning_defaults {
      oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
      service_account = "nodes@example.iam.gserviceaccount.com"
    }
  }
  private_cluster_config {
    enable_private_endpoint = true
  }
  name = "example"
}

# want: google_instance_own_service_account deny
resource "google_container_cluster" "inline_pool" {
  node_pool {
    name = "a"
    node_config {
      oauth_scopes = ["https://www.googleapis.com/auth/cloud-platform"]
    }
  }
  private_cluster_config {
    enable_private_endpoint = true
  }
  name = "example"
}

resource "google_container_cluster" "removed_inline_pool" {
  node_pool {
    name = "default-pool"
    node_config {
      oauth_scopes = ["https://www.googleapis.com/auth/cloud-platform"]
    }
  }
  private_cluster_config {
    enable_private_endpoint = true
  }
  remove_default_node_pool = true
  name                     = "example"
}

resource "google_container_cluster" "removed_pool" {
  remove_default_node_pool = true
  node_config {
    workload_metadata_config {
      mode = "GCE_METADATA"
    }
  }
  private_cluster_config {
    enable_private_endpoint = true
  }
  name = "example"
}
