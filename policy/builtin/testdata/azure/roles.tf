resource "azurerm_role_definition" "good" {
  name  = "example"
  scope = "example"
  permissions {
    actions = ["*/read"]
  }
}

# want: azure_role_no_wildcard deny
resource "azurerm_role_definition" "bad" {
  name  = "example"
  scope = "example"
  permissions {
    actions = ["*"]
  }
}

# want: azure_role_no_wildcard unknown
# want: azure_role_no_privilege_escalation unknown
resource "azurerm_role_definition" "unknown" {
  name  = "example"
  scope = "example"
  permissions {
    actions = local.later
  }
}

# want: azure_role_no_wildcard deny
resource "azurerm_role_definition" "harmless_exception" {
  name  = "example"
  scope = "example"
  permissions {
    actions     = ["*"]
    not_actions = ["Microsoft.Billing/*"]
  }
}

# want: azure_role_no_privilege_escalation deny
resource "azurerm_role_definition" "assigns_roles" {
  name  = "example"
  scope = "example"
  permissions {
    actions = ["microsoft.authorization/*/Write"]
  }
}

# want: azure_role_no_privilege_escalation deny
resource "azurerm_role_definition" "runs_commands" {
  name  = "example"
  scope = "example"
  permissions {
    actions = ["Microsoft.Compute/*"]
  }
}

resource "azurerm_role_definition" "excepted" {
  name  = "example"
  scope = "example"
  permissions {
    actions     = ["Microsoft.Authorization/*"]
    not_actions = ["Microsoft.Authorization/*/Write", "Microsoft.Authorization/elevateAccess/Action"]
  }
}

resource "azurerm_role_assignment" "good" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_name = "Reader"
  principal_id         = "example"
}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "bad" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_name = "Owner"
  principal_id         = "example"
}

# want: azure_no_administrator_assignments unknown
resource "azurerm_role_assignment" "unknown" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_name = local.later
  principal_id         = "example"
}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "contributor_by_id" {
  scope              = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_id = "/subscriptions/00000000-0000-0000-0000-000000000000/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c"
  principal_id       = "example"
}

# want: azure_no_administrator_assignments deny
# want: azure_no_administrator_assignments unknown
resource "azurerm_role_assignment" "any_scope" {
  scope                = local.later
  role_definition_name = "User Access Administrator"
  principal_id         = "example"
}

resource "azurerm_role_assignment" "one_group" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop"
  role_definition_name = "Contributor"
  principal_id         = "example"
}

resource "azurerm_role_assignment" "new_vault" {
  scope                = azurerm_key_vault.good.id
  role_definition_name = "Contributor"
  principal_id         = "example"
}

resource "azurerm_public_ip" "front" {
  name                = "front"
  location            = "westeurope"
  resource_group_name = "shop"
  allocation_method   = "Static"
}

resource "azurerm_role_assignment" "anything_in_a_group" {
  scope                = azurerm_public_ip.front.id
  role_definition_name = "Contributor"
  principal_id         = "example"
}

resource "azurerm_management_group" "all" {
  display_name = "all"
}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "new_management_group" {
  scope                = azurerm_management_group.all.id
  role_definition_name = "Contributor"
  principal_id         = "example"
}

data "azurerm_subscription" "current" {}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "this_subscription" {
  scope                = data.azurerm_subscription.current.id
  role_definition_name = "Owner"
  principal_id         = "example"
}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "owns_new_vault" {
  scope                = azurerm_key_vault.good.id
  role_definition_name = "Owner"
  principal_id         = "example"
}

# want: azure_no_administrator_assignments deny
resource "azurerm_role_assignment" "every_machine" {
  scope                = data.azurerm_subscription.current.id
  role_definition_name = "Virtual Machine Contributor"
  principal_id         = "example"
}

resource "azurerm_role_assignment" "some_machines" {
  scope                = "${data.azurerm_subscription.current.id}/resourceGroups/shop"
  role_definition_name = "Virtual Machine Contributor"
  principal_id         = "example"
}

# want: azure_role_no_privilege_escalation deny
resource "azurerm_role_definition" "publishes_apps" {
  name  = "example"
  scope = "example"
  permissions {
    actions = ["Microsoft.Web/sites/publishxml/Action"]
  }
}
