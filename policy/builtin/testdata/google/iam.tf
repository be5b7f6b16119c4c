resource "google_project_iam_member" "good" {
  role    = "roles/viewer"
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_basic_roles deny
resource "google_project_iam_member" "bad" {
  role    = "roles/owner"
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_basic_roles unknown
# want: google_iam_no_broad_impersonation unknown
# want: google_iam_no_privilege_escalation unknown
resource "google_project_iam_member" "unknown" {
  role    = local.later
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_basic_roles deny
resource "google_folder_iam_policy" "bad" {
  policy_data = jsonencode({ bindings = [{ role = "roles/editor", members = ["user:a@shop.example"] }] })
  folder      = "example"
}

resource "google_project_iam_binding" "nobody" {
  role    = "roles/editor"
  members = []
  project = "example"
}

resource "google_project_iam_member" "new_role" {
  role    = google_project_iam_custom_role.good.id
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_broad_impersonation deny
resource "google_project_iam_member" "acts_as" {
  role    = "roles/iam.serviceAccountUser"
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_member" "sets_policy" {
  role    = "roles/resourcemanager.projectIamAdmin"
  member  = "group:ops@shop.example"
  project = "example"
}

resource "google_project_iam_member" "conditional" {
  role    = "roles/resourcemanager.projectIamAdmin"
  member  = "group:ops@shop.example"
  project = "example"
  condition {
    expression = "example"
    title      = "example"
  }
}

resource "google_project_iam_custom_role" "good" {
  permissions = ["compute.instances.create"]
  role_id     = "example"
  title       = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_custom_role" "bad" {
  permissions = ["iam.serviceAccounts.actAs", "compute.instances.create"]
  role_id     = "example"
  title       = "example"
}

# want: google_iam_not_public deny
resource "google_project_iam_member" "public" {
  role    = "roles/viewer"
  member  = "allAuthenticatedUsers"
  project = "example"
}

# want: google_iam_not_public unknown
resource "google_project_iam_member" "unknown_2" {
  role    = "roles/viewer"
  member  = local.later
  project = "example"
}

# want: google_iam_not_public deny
resource "google_pubsub_topic_iam_policy" "bad" {
  policy_data = jsonencode({ bindings = [{ role = "roles/pubsub.publisher", members = ["allUsers"] }] })
  topic       = "example"
}

# want: google_iam_not_public deny
resource "google_cloud_run_v2_service_iam_member" "administers" {
  role   = "roles/run.admin"
  member = "allUsers"
  name   = "example"
}

# want: google_iam_not_public deny
resource "google_storage_object_acl" "bad" {
  role_entity = ["READER:allUsers"]
  bucket      = "example"
  object      = "example"
}

# want: google_iam_not_public deny
resource "google_bigquery_dataset_access" "bad" {
  special_group = "allAuthenticatedUsers"
  dataset_id    = "example"
}

resource "google_cloud_run_v2_service_iam_member" "good" {
  role   = "roles/run.invoker"
  member = "group:ops@shop.example"
  name   = "example"
}

# want: google_sign_in_required deny
resource "google_cloud_run_v2_service_iam_member" "bad" {
  role   = "roles/run.invoker"
  member = "allUsers"
  name   = "example"
}

# want: google_sign_in_required unknown
resource "google_cloud_run_v2_service_iam_member" "unknown" {
  role   = "roles/run.invoker"
  member = local.later
  name   = "example"
}

resource "google_sql_user" "good" {
  host     = "%"
  password = local.later
  instance = "example"
  name     = "example"
}

# want: google_sign_in_required deny
resource "google_sql_user" "bad" {
  host     = "%"
  instance = "example"
  name     = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_member" "every_instance" {
  role    = "roles/compute.admin"
  member  = "group:ops@shop.example"
  project = "example"
}

resource "google_firebaserules_ruleset" "good" {
  source {
    files {
      content = "match /a { allow read; allow write: if request.auth != null; }"
      name    = "example"
    }
  }
}

# want: google_sign_in_required deny
resource "google_firebaserules_ruleset" "bad" {
  source {
    files {
      content = "match /a { allow read, write: if true; }"
      name    = "example"
    }
  }
}

resource "google_sql_database_instance" "good" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
    }
    backup_configuration {
      enabled = true
    }
  }
}

# want: google_sql_safe_flags deny
resource "google_sql_database_instance" "flag" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
    }
    backup_configuration {
      enabled = true
    }
    database_flags {
      value = "on"
      name  = "local_infile"
    }
  }
}

# want: google_sql_safe_flags unknown
resource "google_sql_database_instance" "unknown" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
    }
    backup_configuration {
      enabled = true
    }
    database_flags {
      value = local.later
      name  = "local_infile"
    }
  }
}

resource "google_iam_workload_identity_pool_provider" "good" {
  attribute_condition                = "assertion.repository_owner_id == '123'"
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
}

# want: google_identity_pool_restricted deny
resource "google_iam_workload_identity_pool_provider" "bad" {
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
  oidc {
    issuer_uri = "https://gitlab.com/"
  }
}

# want: google_identity_pool_restricted unknown
resource "google_iam_workload_identity_pool_provider" "unknown" {
  workload_identity_pool_id          = "example"
  workload_identity_pool_provider_id = "example"
  oidc {
    issuer_uri = local.later
  }
}

resource "google_compute_instance" "good" {
  machine_type = "example"
  name         = "example"
  boot_disk {}
  network_interface {}
}

# want: google_instance_own_service_account deny
resource "google_compute_instance" "bad" {
  machine_type = "example"
  name         = "example"
  service_account {
    email  = "default"
    scopes = ["cloud-platform"]
  }
  boot_disk {}
  network_interface {}
}

# want: google_instance_own_service_account unknown
resource "google_compute_instance" "unknown" {
  machine_type = "example"
  name         = "example"
  service_account {
    email  = local.later
    scopes = ["cloud-platform"]
  }
  boot_disk {}
  network_interface {}
}

# want: google_instance_own_service_account deny
resource "google_container_node_pool" "bad" {
  cluster = "example"
  node_config {
    oauth_scopes = ["https://www.googleapis.com/auth/cloud-platform"]
  }
}

# want: google_iam_no_broad_impersonation deny
resource "google_project_iam_member" "pushes" {
  role    = "roles/iam.serviceAccountTokenCreator"
  member  = "serviceAccount:service-123@gcp-sa-pubsub.iam.gserviceaccount.com"
  project = "example"
}

data "google_project" "pushing" {}

# want: google_iam_no_broad_impersonation deny
resource "google_project_iam_member" "pushes_by_number" {
  role    = "roles/iam.serviceAccountTokenCreator"
  member  = "serviceAccount:service-${data.google_project.pushing.number}@gcp-sa-pubsub.iam.gserviceaccount.com"
  project = "example"
}

resource "google_service_account" "app" {
  account_id = "shop-app"
}

# want: google_iam_no_broad_impersonation deny
# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_member" "new_account" {
  role    = "roles/iam.serviceAccountTokenCreator"
  member  = google_service_account.app.member
  project = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_member" "every_secret" {
  role    = "roles/secretmanager.admin"
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_broad_impersonation deny
resource "google_project_iam_member" "every_workload" {
  role    = "roles/iam.workloadIdentityUser"
  member  = "group:ops@shop.example"
  project = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_custom_role" "adds_keys" {
  permissions = ["compute.projects.setCommonInstanceMetadata"]
  role_id     = "example"
  title       = "example"
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_custom_role" "runs_workflows" {
  permissions = ["iam.serviceAccounts.actAs", "workflows.workflows.create"]
  role_id     = "example"
  title       = "example"
}

resource "google_workflows_workflow" "good" {
  service_account = google_service_account.app.email
}

# want: google_instance_own_service_account deny
resource "google_workflows_workflow" "bad" {}

resource "google_service_account_key" "good" {
  service_account_id = "example"
}

resource "google_secret_manager_secret_version" "key" {
  secret      = "example"
  secret_data = google_service_account_key.good.private_key
}

# want: google_account_key_not_copied deny
resource "google_service_account_key" "bad" {
  service_account_id = "example"
}

# want: google_account_key_not_copied unknown
resource "google_service_account_key" "unknown" {
  count              = 2
  service_account_id = "example"
}

resource "google_compute_project_metadata" "key" {
  metadata = {
    first  = google_service_account_key.bad.private_key
    second = google_service_account_key.unknown[local.later].private_key
  }
}

# want: google_instance_own_service_account deny
resource "google_compute_instance" "changes_instances" {
  machine_type = "example"
  name         = "example"
  service_account {
    scopes = ["compute-rw"]
  }
  boot_disk {}
  network_interface {}
}

# want: google_iam_no_privilege_escalation deny
resource "google_project_iam_member" "reads_every_secret" {
  role    = "roles/secretmanager.secretAccessor"
  member  = "group:ops@shop.example"
  project = "example"
}

resource "google_secret_manager_secret_iam_member" "reads_one_secret" {
  role      = "roles/secretmanager.secretAccessor"
  member    = "group:ops@shop.example"
  secret_id = "example"
}
