resource "google_compute_firewall" "good" {
  source_ranges = ["35.235.240.0/20"]
  name          = "example"
  network       = "example"
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

# want: google_admin_ports_closed deny
resource "google_compute_firewall" "bad" {
  source_ranges = ["0::0/0"]
  name          = "example"
  network       = "example"
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

# want: google_admin_ports_closed unknown
resource "google_compute_firewall" "unknown" {
  source_ranges = local.later
  name          = "example"
  network       = "example"
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

# want: google_database_ports_closed deny
resource "google_compute_firewall" "bad_2" {
  source_ranges = ["0.0.0.0/0"]
  name          = "example"
  network       = "example"
  allow {
    protocol = "tcp"
    ports    = ["3306"]
  }
}

# want: google_database_ports_closed unknown
resource "google_compute_firewall" "unknown_2" {
  source_ranges = local.later
  name          = "example"
  network       = "example"
  allow {
    protocol = "tcp"
    ports    = ["3306"]
  }
}

# want: google_admin_ports_closed deny
# want: google_database_ports_closed deny
resource "google_compute_network_firewall_policy_rule" "bad" {
  action          = "allow"
  direction       = "INGRESS"
  firewall_policy = "example"
  priority        = 1
  match {
    src_ip_ranges = ["0.0.0.0/0"]
    layer4_configs {
      ip_protocol = "all"
    }
  }
}

# want: google_admin_ports_closed deny
resource "google_compute_network_firewall_policy_with_rules" "bad" {
  name = "example"
  rule {
    action    = "allow"
    direction = "INGRESS"
    priority  = 1
    match {
      src_ip_ranges = ["0.0.0.0/0"]
      layer4_config {
        ip_protocol = "tcp"
        ports       = ["3389"]
      }
    }
  }
}

# want: google_sql_not_public deny
resource "google_sql_database_instance" "bad" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
      authorized_networks {
        value = "128.0.0.0/1"
      }
    }
    backup_configuration {
      enabled = true
    }
  }
}

# want: google_sql_not_public unknown
resource "google_sql_database_instance" "unknown_2" {
  database_version = "example"
  settings {
    tier = "example"
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
      authorized_networks {
        value = local.later
      }
    }
    backup_configuration {
      enabled = true
    }
  }
}

# want: google_sql_not_public deny
resource "google_alloydb_instance" "bad" {
  cluster       = "example"
  instance_id   = "example"
  instance_type = "example"
  network_config {
    authorized_external_networks {
      cidr_range = "0.0.0.0/0"
    }
  }
}

resource "google_container_cluster" "good" {
  name = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
}

# want: google_gke_endpoint_restricted deny
resource "google_container_cluster" "bad" {
  name = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "0.0.0.0/0"
    }
  }
}

# want: google_gke_endpoint_restricted unknown
resource "google_container_cluster" "unknown" {
  name = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = local.later
    }
  }
}

# want: google_serial_console_off deny
resource "google_compute_instance" "bad_2" {
  metadata     = { "serial-port-enable" = "TRUE" }
  machine_type = "example"
  name         = "example"
  boot_disk {}
  network_interface {}
}

# want: google_serial_console_off unknown
resource "google_compute_instance" "unknown_2" {
  metadata     = local.later
  machine_type = "example"
  name         = "example"
  boot_disk {}
  network_interface {}
}

# want: google_serial_console_off deny
resource "google_compute_project_metadata_item" "bad" {
  key   = "enable-oslogin"
  value = "FALSE"
}

resource "google_container_node_pool" "good" {
  cluster = "example"
}

# want: google_gke_nodes_protected deny
resource "google_container_node_pool" "bad_2" {
  cluster = "example"
  node_config {
    workload_metadata_config {
      mode = "GCE_METADATA"
    }
  }
}

# want: google_gke_nodes_protected unknown
resource "google_container_node_pool" "unknown" {
  cluster = "example"
  node_config {
    workload_metadata_config {
      mode = local.later
    }
  }
}

# want: google_gke_no_legacy_abac deny
resource "google_container_cluster" "bad_2" {
  enable_legacy_abac = true
  name               = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
}

# want: google_gke_no_legacy_abac unknown
resource "google_container_cluster" "unknown_2" {
  enable_legacy_abac = local.later
  name               = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
}

# want: google_gke_no_client_certificate deny
resource "google_container_cluster" "bad_3" {
  name = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
  master_auth {
    client_certificate_config {
      issue_client_certificate = true
    }
  }
}

# want: google_gke_no_client_certificate unknown
resource "google_container_cluster" "unknown_3" {
  name = "example"
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = "203.0.113.0/24"
    }
  }
  master_auth {
    client_certificate_config {
      issue_client_certificate = local.later
    }
  }
}

resource "google_redis_instance" "good" {
  auth_enabled            = true
  transit_encryption_mode = "SERVER_AUTHENTICATION"
  memory_size_gb          = 1
  name                    = "example"
}

# want: google_redis_auth deny
resource "google_redis_instance" "bad" {
  auth_enabled            = false
  transit_encryption_mode = "SERVER_AUTHENTICATION"
  memory_size_gb          = 1
  name                    = "example"
}

# want: google_redis_auth unknown
resource "google_redis_instance" "unknown" {
  auth_enabled            = local.later
  transit_encryption_mode = "SERVER_AUTHENTICATION"
  memory_size_gb          = 1
  name                    = "example"
}

resource "google_storage_bucket" "good" {
  uniform_bucket_level_access = true
  location                    = "example"
  name                        = "example"
}

# want: google_bucket_uniform_access deny
resource "google_storage_bucket" "bad" {
  uniform_bucket_level_access = false
  location                    = "example"
  name                        = "example"
}

# want: google_bucket_uniform_access unknown
resource "google_storage_bucket" "unknown" {
  uniform_bucket_level_access = local.later
  location                    = "example"
  name                        = "example"
}
