# want: google_sql_tls deny
resource "google_sql_database_instance" "bad_2" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ALLOW_UNENCRYPTED_AND_ENCRYPTED"
    }
    backup_configuration {
      enabled = true
    }
  }
}

# want: google_sql_tls unknown
resource "google_sql_database_instance" "unknown_3" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = local.later
    }
    backup_configuration {
      enabled = true
    }
  }
}

resource "google_cloudfunctions_function" "good" {
  service_account_email = "app@shop.iam.gserviceaccount.com"
  name                  = "example"
  runtime               = "example"
}

# want: google_connections_encrypted deny
resource "google_cloudfunctions_function" "bad" {
  service_account_email        = "app@shop.iam.gserviceaccount.com"
  https_trigger_security_level = "SECURE_OPTIONAL"
  name                         = "example"
  runtime                      = "example"
}

# want: google_connections_encrypted unknown
resource "google_cloudfunctions_function" "unknown" {
  service_account_email        = "app@shop.iam.gserviceaccount.com"
  https_trigger_security_level = local.later
  name                         = "example"
  runtime                      = "example"
}

# want: google_connections_encrypted deny
resource "google_redis_instance" "bad_2" {
  auth_enabled   = true
  memory_size_gb = 1
  name           = "example"
}

resource "google_compute_ssl_policy" "good" {
  min_tls_version = "TLS_1_2"
  name            = "example"
}

# want: google_ssl_policy_modern_tls deny
resource "google_compute_ssl_policy" "bad" {
  min_tls_version = "TLS_1_1"
  name            = "example"
}

# want: google_ssl_policy_modern_tls unknown
resource "google_compute_ssl_policy" "unknown" {
  min_tls_version = local.later
  name            = "example"
}

resource "google_kms_crypto_key" "good" {
  rotation_period = "7776000s"
  key_ring        = "example"
  name            = "example"
}

# want: google_kms_key_rotated deny
resource "google_kms_crypto_key" "bad" {
  purpose  = "ENCRYPT_DECRYPT"
  key_ring = "example"
  name     = "example"
}

# want: google_kms_key_rotated unknown
resource "google_kms_crypto_key" "unknown" {
  purpose  = local.later
  key_ring = "example"
  name     = "example"
}

# want: google_sql_backups deny
resource "google_sql_database_instance" "bad_3" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
    }
    backup_configuration {
      enabled = false
    }
  }
}

# want: google_sql_backups unknown
resource "google_sql_database_instance" "unknown_4" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
    }
    backup_configuration {
      enabled = local.later
    }
  }
}

# want: google_gke_logging deny
resource "google_container_cluster" "bad_4" {
  logging_service = "none"
  name            = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
}

# want: google_gke_logging unknown
resource "google_container_cluster" "unknown_4" {
  logging_service = local.later
  name            = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
}
