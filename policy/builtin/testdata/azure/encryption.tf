resource "azurerm_windows_function_app_slot" "good" {
  https_only      = true
  function_app_id = "example"
  name            = "example"
  site_config {}
}

# want: azure_app_https deny
resource "azurerm_windows_function_app_slot" "bad" {
  https_only      = false
  function_app_id = "example"
  name            = "example"
  site_config {}
}

# want: azure_app_https unknown
resource "azurerm_windows_function_app_slot" "unknown" {
  https_only      = local.later
  function_app_id = "example"
  name            = "example"
  site_config {}
}

resource "azurerm_app_service" "good" {
  https_only          = true
  app_service_plan_id = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
}

# want: azure_app_no_plain_ftp deny
resource "azurerm_app_service" "bad" {
  https_only          = true
  app_service_plan_id = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  site_config {
    ftps_state = "AllAllowed"
  }
}

# want: azure_app_no_plain_ftp unknown
resource "azurerm_app_service" "unknown" {
  https_only          = true
  app_service_plan_id = "example"
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  site_config {
    ftps_state = local.later
  }
}

resource "azurerm_storage_account" "good" {
  allow_nested_items_to_be_public = false
  account_replication_type        = "example"
  account_tier                    = "example"
  location                        = "example"
  name                            = "example"
  resource_group_name             = "example"
}

# want: azure_storage_https deny
resource "azurerm_storage_account" "bad_2" {
  allow_nested_items_to_be_public = false
  https_traffic_only_enabled      = false
  account_replication_type        = "example"
  account_tier                    = "example"
  location                        = "example"
  name                            = "example"
  resource_group_name             = "example"
}

# want: azure_storage_https unknown
resource "azurerm_storage_account" "unknown" {
  allow_nested_items_to_be_public = false
  https_traffic_only_enabled      = local.later
  account_replication_type        = "example"
  account_tier                    = "example"
  location                        = "example"
  name                            = "example"
  resource_group_name             = "example"
}

# want: azure_redis_tls deny
resource "azurerm_redis_cache" "bad_2" {
  non_ssl_port_enabled = true
  capacity             = 1
  family               = "example"
  location             = "example"
  name                 = "example"
  resource_group_name  = "example"
  sku_name             = "example"
}

# want: azure_redis_tls unknown
resource "azurerm_redis_cache" "unknown_2" {
  non_ssl_port_enabled = local.later
  capacity             = 1
  family               = "example"
  location             = "example"
  name                 = "example"
  resource_group_name  = "example"
  sku_name             = "example"
}

# want: azure_redis_tls deny
resource "azurerm_redis_enterprise_database" "bad" {
  client_protocol = "Plaintext"
  cluster_id      = "example"
}

resource "azurerm_cosmosdb_account" "good" {
  public_network_access_enabled = false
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

# want: azure_modern_tls deny
resource "azurerm_cosmosdb_account" "bad_2" {
  public_network_access_enabled = false
  minimal_tls_version           = "Tls11"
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

# want: azure_modern_tls unknown
resource "azurerm_cosmosdb_account" "unknown" {
  public_network_access_enabled = false
  minimal_tls_version           = local.later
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

# want: azure_modern_tls deny
resource "azurerm_api_management" "bad" {
  location            = "example"
  name                = "example"
  publisher_email     = "example"
  publisher_name      = "example"
  resource_group_name = "example"
  sku_name            = "example"
  security {
    frontend_tls10_enabled = true
  }
}

# want: azure_modern_tls deny
resource "azurerm_application_gateway" "bad" {
  location            = "example"
  name                = "example"
  resource_group_name = "example"
  ssl_policy {
    policy_name = "AppGwSslPolicy20150501"
  }
  backend_address_pool {
    name = "example"
  }
  frontend_ip_configuration {
    name = "example"
  }
  frontend_port {
    name = "example"
    port = 1
  }
  gateway_ip_configuration {
    name      = "example"
    subnet_id = "example"
  }
  sku {
    name = "example"
    tier = "example"
  }
}

# want: azure_modern_tls deny
resource "azurerm_mysql_flexible_server_configuration" "bad" {
  name                = "tls_version"
  value               = "TLSv1,TLSv1.2"
  resource_group_name = "example"
  server_name         = "example"
}

resource "azurerm_postgresql_server" "good" {
  location                = "example"
  name                    = "example"
  resource_group_name     = "example"
  sku_name                = "example"
  ssl_enforcement_enabled = true
  version                 = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_postgresql_server" "bad" {
  ssl_enforcement_enabled = false
  location                = "example"
  name                    = "example"
  resource_group_name     = "example"
  sku_name                = "example"
  version                 = "example"
}

# want: azure_connections_encrypted unknown
resource "azurerm_postgresql_server" "unknown" {
  ssl_enforcement_enabled = local.later
  location                = "example"
  name                    = "example"
  resource_group_name     = "example"
  sku_name                = "example"
  version                 = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_postgresql_flexible_server_configuration" "bad" {
  name      = "require_secure_transport"
  value     = "off"
  server_id = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_api_management_api" "bad" {
  protocols           = ["http", "https"]
  api_management_name = "example"
  name                = "example"
  resource_group_name = "example"
  revision            = "example"
}

resource "azurerm_mssql_database" "good" {
  name      = "example"
  server_id = "example"
}

# want: azure_sql_encrypted deny
resource "azurerm_mssql_database" "bad" {
  transparent_data_encryption_enabled = false
  name                                = "example"
  server_id                           = "example"
}

# want: azure_sql_encrypted unknown
resource "azurerm_mssql_database" "unknown" {
  transparent_data_encryption_enabled = local.later
  name                                = "example"
  server_id                           = "example"
}

resource "azurerm_automation_variable_string" "good" {
  encrypted               = true
  automation_account_name = "example"
  name                    = "example"
  resource_group_name     = "example"
}

# want: azure_storage_encrypted deny
resource "azurerm_automation_variable_string" "bad" {
  encrypted               = false
  automation_account_name = "example"
  name                    = "example"
  resource_group_name     = "example"
}

# want: azure_storage_encrypted unknown
resource "azurerm_automation_variable_string" "unknown" {
  encrypted               = local.later
  automation_account_name = "example"
  name                    = "example"
  resource_group_name     = "example"
}

# want: azure_connections_encrypted deny
resource "azurerm_windows_virtual_machine" "bad" {
  location              = "example"
  name                  = "example"
  network_interface_ids = ["example"]
  resource_group_name   = "example"
  size                  = "example"
  winrm_listener {
    protocol = "Http"
  }
  os_disk {
    caching = "example"
  }
}

resource "azurerm_mysql_flexible_server_configuration" "good" {
  name                = "tls_version"
  value               = "TLSv1.2,TLSv1.3"
  resource_group_name = "example"
  server_name         = "example"
}
