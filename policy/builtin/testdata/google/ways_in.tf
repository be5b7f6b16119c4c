# want: google_iam_no_broad_impersonation deny
resource "google_service_account_iam_member" "whole_pool" {
  role               = "roles/iam.workloadIdentityUser"
  member             = "principalSet://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/gh/*"
  service_account_id = "example"
}

resource "google_service_account_iam_member" "whole_pool_mended" {
  role               = "roles/iam.workloadIdentityUser"
  member             = "principalSet://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/gh/attribute.repository/acme/app"
  service_account_id = "example"
}

# want: google_database_ports_closed deny
resource "google_filestore_instance" "any_client" {
  file_shares {
    nfs_export_options {
      ip_ranges = ["0.0.0.0/0"]
    }
    capacity_gb = 100
    name        = "example"
  }
  name = "example"
  tier = "example"
  networks {
    modes   = ["example"]
    network = "example"
  }
}

resource "google_filestore_instance" "any_client_mended" {
  file_shares {
    nfs_export_options {
      ip_ranges = ["10.0.0.0/24"]
    }
    capacity_gb = 100
    name        = "example"
  }
  name = "example"
  tier = "example"
  networks {
    modes   = ["example"]
    network = "example"
  }
}

# want: google_safeguards_on deny
resource "google_project_organization_policy" "lifted" {
  constraint = "storage.publicAccessPrevention"
  boolean_policy {
    enforced = false
  }
  project = "example"
}

resource "google_project_organization_policy" "lifted_mended" {
  constraint = "storage.publicAccessPrevention"
  boolean_policy {
    enforced = true
  }
  project = "example"
}

# want: google_safeguards_on deny
resource "google_org_policy_policy" "lifted" {
  name = "projects/shop/policies/sql.restrictPublicIp"
  spec {
    rules {
      enforce = "FALSE"
    }
  }
  parent = "example"
}

resource "google_org_policy_policy" "lifted_mended" {
  name = "projects/shop/policies/sql.restrictPublicIp"
  spec {
    rules {
      enforce = "TRUE"
    }
  }
  parent = "example"
}

# want: google_database_ports_closed deny
resource "google_netapp_volume" "any_client" {
  export_policy {
    rules {
      allowed_clients = "10.0.0.0/8, 0.0.0.0/0"
    }
  }
  capacity_gib = "example"
  location     = "example"
  name         = "example"
  protocols    = ["example"]
  storage_pool = "example"
}

resource "google_netapp_volume" "any_client_mended" {
  export_policy {
    rules {
      allowed_clients = "10.0.0.0/8"
    }
  }
  capacity_gib = "example"
  location     = "example"
  name         = "example"
  protocols    = ["example"]
  storage_pool = "example"
}

# want: google_safeguards_on unknown
resource "google_project_organization_policy" "lifted_later" {
  constraint = "sql.restrictPublicIp"
  boolean_policy {
    enforced = local.later
  }
  project = "example"
}

# want: google_sign_in_required deny
resource "google_sql_user" "proxy_only" {
  name     = "app"
  host     = "%"
  instance = "example"
}

resource "google_sql_user" "proxy_only_mended" {
  name     = "app"
  host     = "cloudsqlproxy~%"
  instance = "example"
}
