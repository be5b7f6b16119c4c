# want: azure_images_private deny
resource "azurerm_managed_disk" "export" {
  create_option                 = "Empty"
  network_access_policy         = "AllowAll"
  public_network_access_enabled = true
  location                      = "example"
  name                          = "example"
  resource_group_name           = "example"
  storage_account_type          = "example"
}

resource "azurerm_managed_disk" "export_mended" {
  create_option                 = "Empty"
  network_access_policy         = "DenyAll"
  public_network_access_enabled = false
  location                      = "example"
  name                          = "example"
  resource_group_name           = "example"
  storage_account_type          = "example"
}

# want: azure_images_private deny
resource "azurerm_managed_disk_sas_token" "long_link" {
  duration_in_seconds = 86400000
  access_level        = "Read"
  managed_disk_id     = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_api_management_backend" "unchecked" {
  protocol = "http"
  url      = "https://a"
  tls {
    validate_certificate_chain = false
  }
  api_management_name = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_api_management_backend" "unchecked_mended" {
  protocol = "http"
  url      = "https://a"
  tls {
    validate_certificate_chain = true
  }
  api_management_name = "example"
  name                = "example"
  resource_group_name = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_batch_pool" "ssh" {
  network_configuration {
    endpoint_configuration {
      backend_port = 22
      protocol     = "TCP"
      network_security_group_rules {
        access                = "Allow"
        source_address_prefix = "*"
        priority              = 100
      }
      frontend_port_range = "example"
      name                = "example"
    }
  }
  account_name        = "example"
  name                = "example"
  node_agent_sku_id   = "example"
  resource_group_name = "example"
  vm_size             = "example"
  storage_image_reference {
  }
}

resource "azurerm_batch_pool" "ssh_mended" {
  network_configuration {
    endpoint_configuration {
      backend_port = 22
      protocol     = "TCP"
      network_security_group_rules {
        access                = "Deny"
        source_address_prefix = "*"
        priority              = 100
      }
      frontend_port_range = "example"
      name                = "example"
    }
  }
  account_name        = "example"
  name                = "example"
  node_agent_sku_id   = "example"
  resource_group_name = "example"
  vm_size             = "example"
  storage_image_reference {
  }
}

# want: azure_no_administrator_assignments deny
resource "azurerm_lighthouse_definition" "contributor" {
  scope = "/subscriptions/00000000-0000-0000-0000-000000000001"
  authorization {
    role_definition_id = "b24988ac-6180-42a0-ab88-20f7382dd24c"
    principal_id       = "example"
  }
  managing_tenant_id = "example"
  name               = "example"
}

resource "azurerm_lighthouse_definition" "contributor_mended" {
  scope = "/subscriptions/00000000-0000-0000-0000-000000000001"
  authorization {
    role_definition_id = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
    principal_id       = "example"
  }
  managing_tenant_id = "example"
  name               = "example"
}

# want: azure_sign_in_required deny
resource "azurerm_relay_hybrid_connection" "anonymous" {
  requires_client_authorization = false
  name                          = "example"
  relay_namespace_name          = "example"
  resource_group_name           = "example"
}

resource "azurerm_relay_hybrid_connection" "anonymous_mended" {
  requires_client_authorization = true
  name                          = "example"
  relay_namespace_name          = "example"
  resource_group_name           = "example"
}

# want: azure_database_ports_closed deny
resource "azurerm_netapp_volume" "any_client" {
  export_policy_rule {
    allowed_clients = ["0.0.0.0/0"]
    rule_index      = 100
  }
  account_name        = "example"
  location            = "example"
  name                = "example"
  pool_name           = "example"
  resource_group_name = "example"
  service_level       = "example"
  storage_quota_in_gb = 100
  subnet_id           = "example"
  volume_path         = "example"
}

resource "azurerm_netapp_volume" "any_client_mended" {
  export_policy_rule {
    allowed_clients = ["10.0.0.0/16"]
    rule_index      = 100
  }
  account_name        = "example"
  location            = "example"
  name                = "example"
  pool_name           = "example"
  resource_group_name = "example"
  service_level       = "example"
  storage_quota_in_gb = 100
  subnet_id           = "example"
  volume_path         = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_service_fabric_cluster" "plain" {
  management_endpoint = "http://a:19080"
  location            = "example"
  name                = "example"
  reliability_level   = "example"
  resource_group_name = "example"
  upgrade_mode        = "example"
  vm_image            = "example"
  node_type {
    client_endpoint_port = 100
    http_endpoint_port   = 100
    instance_count       = 100
    is_primary           = true
    name                 = "example"
  }
}

resource "azurerm_service_fabric_cluster" "plain_mended" {
  management_endpoint = "https://a:19080"
  location            = "example"
  name                = "example"
  reliability_level   = "example"
  resource_group_name = "example"
  upgrade_mode        = "example"
  vm_image            = "example"
  node_type {
    client_endpoint_port = 100
    http_endpoint_port   = 100
    instance_count       = 100
    is_primary           = true
    name                 = "example"
  }
}

# want: azure_connections_encrypted deny
resource "azurerm_virtual_network_gateway_connection" "no_cipher" {
  type       = "IPsec"
  shared_key = terraform_data.later.id
  ipsec_policy {
    ipsec_encryption = "None"
    dh_group         = "example"
    ike_encryption   = "example"
    ike_integrity    = "example"
    ipsec_integrity  = "example"
    pfs_group        = "example"
  }
  location                   = "example"
  name                       = "example"
  resource_group_name        = "example"
  virtual_network_gateway_id = "example"
}

resource "azurerm_virtual_network_gateway_connection" "no_cipher_mended" {
  type       = "IPsec"
  shared_key = terraform_data.later.id
  ipsec_policy {
    ipsec_encryption = "AES256"
    dh_group         = "example"
    ike_encryption   = "example"
    ike_integrity    = "example"
    ipsec_integrity  = "example"
    pfs_group        = "example"
  }
  location                   = "example"
  name                       = "example"
  resource_group_name        = "example"
  virtual_network_gateway_id = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_lb" "basic_ssh" {
  sku = "Basic"
  frontend_ip_configuration {
    name                 = "front"
    public_ip_address_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_nat_rule" "basic_ssh" {
  loadbalancer_id                = azurerm_lb.basic_ssh.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  frontend_port                  = 2222
  backend_port                   = 22
  name                           = "example"
  resource_group_name            = "example"
}

resource "azurerm_lb" "basic_ssh_mended" {
  sku = "Basic"
  frontend_ip_configuration {
    name      = "front"
    subnet_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_nat_rule" "basic_ssh_mended" {
  loadbalancer_id                = azurerm_lb.basic_ssh_mended.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  frontend_port                  = 2222
  backend_port                   = 22
  name                           = "example"
  resource_group_name            = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_lb" "standard_rdp" {
  frontend_ip_configuration {
    name                 = "front"
    public_ip_address_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_nat_pool" "standard_rdp" {
  loadbalancer_id                = azurerm_lb.standard_rdp.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  backend_port                   = 3389
  frontend_port_end              = 100
  frontend_port_start            = 100
  name                           = "example"
  resource_group_name            = "example"
}

resource "azurerm_lb" "standard_rdp_mended" {
  frontend_ip_configuration {
    name                 = "front"
    public_ip_address_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_nat_pool" "standard_rdp_mended" {
  loadbalancer_id                = azurerm_lb.standard_rdp_mended.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  backend_port                   = 443
  frontend_port_end              = 100
  frontend_port_start            = 100
  name                           = "example"
  resource_group_name            = "example"
}

# want: azure_database_ports_closed deny
resource "azurerm_lb" "balanced_sql" {
  frontend_ip_configuration {
    name                 = "front"
    public_ip_address_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_rule" "balanced_sql" {
  loadbalancer_id                = azurerm_lb.balanced_sql.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  backend_port                   = 1433
  frontend_port                  = 100
  name                           = "example"
}

resource "azurerm_lb" "balanced_sql_mended" {
  frontend_ip_configuration {
    name      = "front"
    subnet_id = terraform_data.later.id
  }
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

resource "azurerm_lb_rule" "balanced_sql_mended" {
  loadbalancer_id                = azurerm_lb.balanced_sql_mended.id
  frontend_ip_configuration_name = "front"
  protocol                       = "Tcp"
  backend_port                   = 1433
  frontend_port                  = 100
  name                           = "example"
}

# want: azure_storage_container_private deny
resource "azurerm_storage_data_lake_gen2_path" "other_reads" {
  ace {
    type        = "other"
    permissions = "r-x"
  }
  filesystem_name    = "example"
  path               = "example"
  resource           = "example"
  storage_account_id = "example"
}

resource "azurerm_storage_data_lake_gen2_path" "other_reads_mended" {
  ace {
    type        = "other"
    permissions = "--x"
  }
  filesystem_name    = "example"
  path               = "example"
  resource           = "example"
  storage_account_id = "example"
}
