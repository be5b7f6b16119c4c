# want: azure_key_vault_purge_protection deny
resource "azurerm_key_vault" "bad_2" {
  purge_protection_enabled = false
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

# want: azure_key_vault_purge_protection unknown
resource "azurerm_key_vault" "unknown_2" {
  purge_protection_enabled = local.later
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

resource "azurerm_mssql_server_extended_auditing_policy" "good" {
  server_id = "example"
}

# want: azure_sql_auditing deny
resource "azurerm_mssql_server_extended_auditing_policy" "bad" {
  enabled   = false
  server_id = "example"
}

# want: azure_sql_auditing unknown
resource "azurerm_mssql_server_extended_auditing_policy" "unknown" {
  enabled   = local.later
  server_id = "example"
}

resource "azurerm_security_center_subscription_pricing" "good" {
  tier = "Standard"
}

# want: azure_safeguards_on deny
resource "azurerm_security_center_subscription_pricing" "bad" {
  tier = "Free"
}

# want: azure_safeguards_on unknown
resource "azurerm_security_center_subscription_pricing" "unknown" {
  tier = local.later
}
