resource "kubernetes_cluster_role_v1" "good" {
  rule {
    api_groups = [""]
    resources  = ["configmaps"]
    verbs      = ["get"]
  }
  metadata {}
}

# want: kubernetes_role_no_wildcard deny
resource "kubernetes_cluster_role_v1" "bad" {
  rule {
    api_groups = [""]
    resources  = ["*"]
    verbs      = ["*"]
  }
  metadata {}
}

# want: kubernetes_role_no_wildcard unknown
# want: kubernetes_no_privilege_escalation unknown
resource "kubernetes_cluster_role_v1" "unknown" {
  rule {
    api_groups = [""]
    resources  = ["*"]
    verbs      = [local.later]
  }
  metadata {}
}

# want: kubernetes_role_no_wildcard deny
resource "kubernetes_manifest" "role" {
  manifest = {
    apiVersion = "rbac.authorization.k8s.io/v1"
    kind       = "Role"
    rules      = [{ apiGroups = ["*"], resources = ["*"], verbs = ["*"] }]
  }
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_v1" "every_secret" {
  rule {
    api_groups = [""]
    resources  = ["secrets"]
    verbs      = ["list"]
  }
  metadata {}
}

resource "kubernetes_role_v1" "own_secrets" {
  rule {
    api_groups = [""]
    resources  = ["secrets"]
    verbs      = ["list"]
  }
  metadata {}
}

resource "kubernetes_cluster_role_v1" "one_secret" {
  rule {
    api_groups     = [""]
    resources      = ["secrets"]
    verbs          = ["get"]
    resource_names = ["app"]
  }
  metadata {}
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_role_v1" "bad" {
  rule {
    api_groups = ["rbac.authorization.k8s.io"]
    resources  = ["roles"]
    verbs      = ["escalate"]
  }
  metadata {}
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_binding_v1" "workload" {
  role_ref {
    name      = "cluster-admin"
    api_group = "example"
    kind      = "example"
  }
  subject {
    kind = "ServiceAccount"
    name = "app"
  }
  metadata {}
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_v1" "edits_workloads" {
  rule {
    api_groups = ["apps"]
    resources  = ["daemonsets"]
    verbs      = ["patch"]
  }
  metadata {}
}

resource "kubernetes_cluster_role_binding_v1" "good" {
  role_ref {
    name      = "view"
    api_group = "example"
    kind      = "example"
  }
  subject {
    kind = "ServiceAccount"
    name = "app"
  }
  metadata {}
}

# want: kubernetes_bindings_name_subjects deny
resource "kubernetes_cluster_role_binding_v1" "bad" {
  role_ref {
    name      = "view"
    api_group = "example"
    kind      = "example"
  }
  subject {
    kind = "Group"
    name = "system:unauthenticated"
  }
  metadata {}
}

# want: kubernetes_bindings_name_subjects unknown
resource "kubernetes_cluster_role_binding_v1" "unknown" {
  role_ref {
    name      = "view"
    api_group = "example"
    kind      = "example"
  }
  subject {
    kind = "Group"
    name = local.later
  }
  metadata {}
}

# want: kubernetes_bindings_name_subjects deny
resource "kubernetes_cluster_role_binding_v1" "bad_2" {
  role_ref {
    name      = "edit"
    api_group = "example"
    kind      = "example"
  }
  subject {
    kind = "Group"
    name = "system:authenticated"
  }
  metadata {}
}

# want: kubernetes_bindings_name_subjects deny
resource "kubernetes_cluster_role_binding_v1" "all_may_view" {
  metadata {
    name = "example"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "view"
  }
  subject {
    kind = "Group"
    name = "system:authenticated"
  }
}

resource "kubernetes_cluster_role_binding_v1" "all_may_discover" {
  metadata {
    name = "example"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "system:discovery"
  }
  subject {
    kind = "Group"
    name = "system:authenticated"
  }
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_cluster_role_v1" "debugs_pods" {
  metadata {
    name = "example"
  }
  rule {
    api_groups = [""]
    resources  = ["pods/ephemeralcontainers"]
    verbs      = ["patch"]
  }
}
