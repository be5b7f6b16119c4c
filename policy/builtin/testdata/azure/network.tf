resource "azurerm_network_security_rule" "good" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "22"
  source_address_prefix       = "VirtualNetwork"
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_network_security_rule" "bad" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "22"
  source_address_prefix       = "Internet"
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_admin_ports_closed unknown
resource "azurerm_network_security_rule" "unknown" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "22"
  source_address_prefix       = local.later
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_network_security_rule" "halves" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "22"
  source_address_prefixes     = ["0.0.0.0/1", "128.0.0.0/1"]
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_database_ports_closed deny
resource "azurerm_network_security_rule" "bad_2" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "1400-1500"
  source_address_prefix       = "AzureCloud"
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_database_ports_closed unknown
resource "azurerm_network_security_rule" "unknown_2" {
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  destination_port_range      = "1400-1500"
  source_address_prefix       = local.later
  name                        = "example"
  network_security_group_name = "example"
  priority                    = 1
  resource_group_name         = "example"
}

# want: azure_admin_ports_closed deny
resource "azurerm_firewall_nat_rule_collection" "bad" {
  action              = "example"
  azure_firewall_name = "example"
  name                = "example"
  priority            = 1
  resource_group_name = "example"
  rule {
    protocols             = ["TCP"]
    source_addresses      = ["*"]
    translated_port       = "3389"
    destination_addresses = ["example"]
    destination_ports     = ["example"]
    name                  = "example"
    translated_address    = "example"
  }
}

# want: azure_admin_ports_closed deny
resource "azurerm_firewall_policy_rule_collection_group" "bad" {
  firewall_policy_id = "example"
  name               = "example"
  priority           = 1
  nat_rule_collection {
    action   = "example"
    name     = "example"
    priority = 1
    rule {
      protocols        = ["TCP"]
      source_addresses = ["*"]
      translated_port  = 22
      name             = "example"
    }
  }
}

# want: azure_admin_ports_closed deny
# want: azure_database_ports_closed deny
resource "azurerm_network_manager_admin_rule" "bad" {
  action                   = "AlwaysAllow"
  direction                = "Inbound"
  protocol                 = "Any"
  admin_rule_collection_id = "example"
  name                     = "example"
  priority                 = 1
  source {
    address_prefix      = "Internet"
    address_prefix_type = "example"
  }
}

resource "azurerm_mssql_firewall_rule" "good" {
  start_ip_address = "10.0.0.0"
  end_ip_address   = "10.255.255.255"
  name             = "example"
  server_id        = "example"
}

# want: azure_database_firewall_restricted deny
resource "azurerm_mssql_firewall_rule" "bad" {
  start_ip_address = "1.0.0.0"
  end_ip_address   = "223.255.255.255"
  name             = "example"
  server_id        = "example"
}

# want: azure_database_firewall_restricted unknown
resource "azurerm_mssql_firewall_rule" "unknown" {
  start_ip_address = "1.0.0.0"
  end_ip_address   = local.later
  name             = "example"
  server_id        = "example"
}

# want: azure_database_firewall_restricted deny
resource "azurerm_redis_firewall_rule" "all_of_azure" {
  start_ip            = "0.0.0.0"
  end_ip              = "0.0.0.0"
  name                = "example"
  redis_cache_name    = "example"
  resource_group_name = "example"
}

# want: azure_database_firewall_restricted deny
resource "azurerm_cosmosdb_account" "bad" {
  public_network_access_enabled = false
  ip_range_filter               = ["0.0.0.0/0"]
  location                      = "example"
  name                          = "example"
  offer_type                    = "example"
  resource_group_name           = "example"
  consistency_policy {
    consistency_level = "example"
  }
  geo_location {
    failover_priority = 1
    location          = "example"
  }
}

resource "azurerm_key_vault" "good" {
  purge_protection_enabled = true
  location                 = "example"
  name                     = "example"
  resource_group_name      = "example"
  sku_name                 = "example"
  tenant_id                = "example"
  network_acls {
    default_action = "Deny"
    bypass         = "example"
  }
}

# want: azure_network_rules_restrict deny
resource "azurerm_key_vault" "bad" {
  purge_protection_enabled = true
  location                 = "example"
  name                     = "example"
  resource_group_name      = "example"
  sku_name                 = "example"
  tenant_id                = "example"
  network_acls {
    default_action = "Deny"
    ip_rules       = ["0.0.0.0/0"]
    bypass         = "example"
  }
}

# want: azure_network_rules_restrict unknown
resource "azurerm_key_vault" "unknown" {
  purge_protection_enabled = true
  location                 = "example"
  name                     = "example"
  resource_group_name      = "example"
  sku_name                 = "example"
  tenant_id                = "example"
  network_acls {
    default_action = "Deny"
    ip_rules       = local.later
    bypass         = "example"
  }
}

# want: azure_network_rules_restrict deny
resource "azurerm_storage_account" "every_network" {
  allow_nested_items_to_be_public = false
  account_replication_type        = "example"
  account_tier                    = "example"
  location                        = "example"
  name                            = "example"
  resource_group_name             = "example"
  network_rules {
    default_action = "Allow"
  }
}

# want: azure_network_rules_restrict deny
resource "azurerm_eventgrid_topic" "bad" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  inbound_ip_rule {
    ip_mask = "0.0.0.0/0"
  }
}

resource "azurerm_kubernetes_cluster" "good" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  api_server_access_profile {
    authorized_ip_ranges = ["203.0.113.0/24"]
  }
  default_node_pool {
    name = "example"
  }
}

# want: azure_aks_endpoint_restricted deny
resource "azurerm_kubernetes_cluster" "bad" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  api_server_access_profile {
    authorized_ip_ranges = ["0.0.0.0/1"]
  }
  default_node_pool {
    name = "example"
  }
}

# want: azure_aks_endpoint_restricted unknown
resource "azurerm_kubernetes_cluster" "unknown" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  api_server_access_profile {
    authorized_ip_ranges = local.later
  }
  default_node_pool {
    name = "example"
  }
}

resource "azurerm_linux_web_app" "good" {
  https_only          = true
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  service_plan_id     = "example"
  site_config {}
}

# want: azure_management_endpoints_closed deny
resource "azurerm_linux_web_app" "bad" {
  https_only          = true
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  service_plan_id     = "example"
  site_config {
    remote_debugging_enabled = true
  }
}

# want: azure_management_endpoints_closed unknown
resource "azurerm_linux_web_app" "unknown" {
  https_only          = true
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  service_plan_id     = "example"
  site_config {
    remote_debugging_enabled = local.later
  }
}

# want: azure_management_endpoints_closed deny
resource "azurerm_mssql_virtual_machine" "bad" {
  sql_connectivity_type = "PUBLIC"
  virtual_machine_id    = "example"
}

resource "azurerm_container_group" "good" {
  location            = "example"
  name                = "example"
  os_type             = "example"
  resource_group_name = "example"
  container {
    cpu    = 1
    image  = "example"
    memory = 1
    name   = "example"
    ports {
      port = 443
    }
  }
}

# want: azure_management_endpoints_closed deny
resource "azurerm_container_group" "bad" {
  location            = "example"
  name                = "example"
  os_type             = "example"
  resource_group_name = "example"
  container {
    cpu    = 1
    image  = "example"
    memory = 1
    name   = "example"
    ports {
      port = 6379
    }
  }
}

resource "azurerm_shared_image_gallery" "good" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

# want: azure_images_private deny
resource "azurerm_shared_image_gallery" "bad" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sharing {
    permission = "Community"
  }
}

# want: azure_images_private unknown
resource "azurerm_shared_image_gallery" "unknown" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sharing {
    permission = local.later
  }
}

resource "azurerm_redis_cache" "good" {
  capacity            = 1
  family              = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku_name            = "example"
}

# want: azure_sign_in_required deny
resource "azurerm_redis_cache" "bad" {
  capacity            = 1
  family              = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku_name            = "example"
  redis_configuration {
    authentication_enabled = false
  }
}

# want: azure_sign_in_required unknown
resource "azurerm_redis_cache" "unknown" {
  capacity            = 1
  family              = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku_name            = "example"
  redis_configuration {
    authentication_enabled = local.later
  }
}

# want: azure_sign_in_required deny
resource "azurerm_linux_web_app" "optional" {
  https_only          = true
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  service_plan_id     = "example"
  auth_settings {
    enabled                       = true
    unauthenticated_client_action = "AllowAnonymous"
  }
  site_config {}
}

# want: azure_sign_in_required deny
resource "azurerm_api_management_api" "keyless" {
  subscription_required = false
  api_management_name   = "example"
  name                  = "example"
  resource_group_name   = "example"
  revision              = "example"
}

# want: azure_aks_rbac deny
resource "azurerm_kubernetes_cluster" "bad_2" {
  role_based_access_control_enabled = false
  location                          = "example"
  name                              = "example"
  resource_group_name               = "example"
  api_server_access_profile {
    authorized_ip_ranges = ["203.0.113.0/24"]
  }
  default_node_pool {
    name = "example"
  }
}

# want: azure_aks_rbac unknown
resource "azurerm_kubernetes_cluster" "unknown_2" {
  role_based_access_control_enabled = local.later
  location                          = "example"
  name                              = "example"
  resource_group_name               = "example"
  api_server_access_profile {
    authorized_ip_ranges = ["203.0.113.0/24"]
  }
  default_node_pool {
    name = "example"
  }
}

resource "azurerm_linux_virtual_machine" "good" {
  location              = "example"
  name                  = "example"
  network_interface_ids = ["example"]
  resource_group_name   = "example"
  size                  = "example"
  os_disk {
    caching = "example"
  }
}

# want: azure_linux_vm_no_password deny
resource "azurerm_linux_virtual_machine" "bad" {
  disable_password_authentication = false
  location                        = "example"
  name                            = "example"
  network_interface_ids           = ["example"]
  resource_group_name             = "example"
  size                            = "example"
  os_disk {
    caching = "example"
  }
}

# want: azure_linux_vm_no_password unknown
resource "azurerm_linux_virtual_machine" "unknown" {
  disable_password_authentication = local.later
  location                        = "example"
  name                            = "example"
  network_interface_ids           = ["example"]
  resource_group_name             = "example"
  size                            = "example"
  os_disk {
    caching = "example"
  }
}

# want: azure_linux_vm_no_password deny
resource "azurerm_virtual_machine_scale_set" "bad" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  upgrade_policy_mode = "example"
  os_profile_linux_config {}
  network_profile {
    name    = "example"
    primary = true
    ip_configuration {
      name      = "example"
      primary   = true
      subnet_id = "example"
    }
  }
  os_profile {
    admin_username       = "example"
    computer_name_prefix = "example"
  }
  sku {
    capacity = 1
    name     = "example"
  }
  storage_profile_os_disk {
    create_option = "example"
  }
}

resource "azurerm_container_registry" "good" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku                 = "example"
}

# want: azure_registry_no_admin deny
resource "azurerm_container_registry" "bad" {
  admin_enabled       = true
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku                 = "example"
}

# want: azure_registry_no_admin unknown
resource "azurerm_container_registry" "unknown" {
  admin_enabled       = local.later
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  sku                 = "example"
}

# want: azure_registry_private deny
resource "azurerm_container_registry" "bad_2" {
  anonymous_pull_enabled = true
  location               = "example"
  name                   = "example"
  resource_group_name    = "example"
  sku                    = "example"
}

# want: azure_registry_private unknown
resource "azurerm_container_registry" "unknown_2" {
  anonymous_pull_enabled = local.later
  location               = "example"
  name                   = "example"
  resource_group_name    = "example"
  sku                    = "example"
}

resource "azurerm_storage_container" "good" {
  name = "example"
}

# want: azure_storage_container_private deny
resource "azurerm_storage_container" "bad" {
  container_access_type = "blob"
  name                  = "example"
}

# want: azure_storage_container_private unknown
resource "azurerm_storage_container" "unknown" {
  container_access_type = local.later
  name                  = "example"
}

# want: azure_storage_container_private deny
resource "azurerm_storage_account" "bad" {
  allow_nested_items_to_be_public = true
  account_replication_type        = "example"
  account_tier                    = "example"
  location                        = "example"
  name                            = "example"
  resource_group_name             = "example"
}
