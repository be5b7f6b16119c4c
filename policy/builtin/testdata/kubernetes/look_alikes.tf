# Settings that look safe and are not, beside ones that look unsafe and are not.

resource "kubernetes_cluster_role_v1" "creates_bindings" {
  rule {
    api_groups = ["rbac.authorization.k8s.io"]
    resources  = ["clusterroles", "clusterrolebindings"]
    verbs      = ["create", "update"]
  }
  metadata {
  }
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_v1" "watches_secrets" {
  rule {
    api_groups = [""]
    resources  = ["secrets"]
    verbs      = ["watch"]
  }
  metadata {
  }
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_v1" "binds_cluster_admin" {
  rule {
    api_groups     = ["rbac.authorization.k8s.io"]
    resources      = ["clusterroles"]
    verbs          = ["bind"]
    resource_names = ["cluster-admin"]
  }
  metadata {
  }
}

resource "kubernetes_cluster_role_v1" "binds_view" {
  rule {
    api_groups     = ["rbac.authorization.k8s.io"]
    resources      = ["clusterroles"]
    verbs          = ["bind"]
    resource_names = ["view"]
  }
  metadata {
  }
}

# want: kubernetes_no_root_user deny
resource "kubernetes_manifest" "root_in_manifest" {
  manifest = { apiVersion = "v1", kind = "Pod", metadata = { name = "a" }, spec = { initContainers = [{ name = "a", image = "a:1", securityContext = { runAsUser = 0 } }] } }
}

# want: kubernetes_no_root_user deny
resource "kubernetes_manifest" "root_from_pod" {
  manifest = {
    apiVersion = "v1"
    kind       = "Pod"
    metadata   = { name = "a" }
    spec = {
      securityContext = { runAsUser = 0 }
      initContainers  = [{ name = "a", image = "a:1" }]
    }
  }
}

resource "kubernetes_manifest" "user_overrides_pod" {
  manifest = {
    apiVersion = "v1"
    kind       = "Pod"
    metadata   = { name = "a" }
    spec = {
      securityContext = { runAsUser = 0 }
      initContainers  = [{ name = "a", image = "a:1", securityContext = { runAsUser = 1000 } }]
    }
  }
}
