resource "kubernetes_service_v1" "good" {
  spec {
    type = "LoadBalancer"
    port {
      port = 443
    }
  }
  metadata {}
}

# want: kubernetes_service_ports_closed deny
resource "kubernetes_service_v1" "bad" {
  spec {
    type = "LoadBalancer"
    port {
      port = 5432
    }
  }
  metadata {}
}

# want: kubernetes_service_ports_closed unknown
resource "kubernetes_service_v1" "unknown" {
  spec {
    type = "LoadBalancer"
    port {
      port = local.later
    }
  }
  metadata {}
}

resource "kubernetes_service_v1" "internal" {
  spec {
    type = "LoadBalancer"
    port {
      port = 5432
    }
  }
  metadata {
    annotations = { "networking.gke.io/load-balancer-type" = "Internal" }
  }
}

resource "kubernetes_service_v1" "office" {
  spec {
    type                        = "LoadBalancer"
    load_balancer_source_ranges = ["203.0.113.0/24"]
    port {
      port = 22
    }
  }
  metadata {}
}

# want: kubernetes_service_ports_closed deny
resource "kubernetes_service_v1" "by_target" {
  spec {
    type = "LoadBalancer"
    port {
      port        = 443
      target_port = "22"
    }
  }
  metadata {}
}

# want: kubernetes_service_ports_closed deny
resource "kubernetes_service_v1" "on_nodes" {
  spec {
    type = "NodePort"
    port {
      port = 6379
    }
  }
  metadata {}
}

# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_role_v1" "system" {
  rule {
    api_groups = [""]
    resources  = ["pods/exec"]
    verbs      = ["create"]
  }
  metadata {
    namespace = "kube-system"
  }
}

# want: helm_release_sign_in deny
resource "helm_release" "open" {
  repository = "https://charts.example"
  values     = [yamlencode({ auth = { enabled = false } })]
  chart      = "example"
  name       = "example"
}

# want: helm_release_sign_in deny
resource "helm_release" "open_2" {
  repository = "https://charts.example"
  values     = [yamlencode({ hostNetwork = false })]
  set        = [{ name = "auth.enabled", value = "false" }]
  chart      = "example"
  name       = "example"
}

resource "kubernetes_ingress_v1" "good" {
  spec {
    tls {}
  }
  metadata {}
}

# want: kubernetes_ingress_tls deny
resource "kubernetes_ingress_v1" "bad" {
  spec {}
  metadata {}
}

# want: kubernetes_ingress_tls unknown
resource "kubernetes_ingress_v1" "unknown" {
  spec {}
  metadata {
    annotations = local.later
  }
}

# want: kubernetes_service_ports_closed deny
resource "kubernetes_pod_v1" "host_port" {
  metadata {
    name = "example"
  }
  spec {
    container {
      name  = "example"
      image = "example:1"
      port {
        container_port = 6379
        host_port      = 6379
      }
    }
  }
}

resource "kubernetes_pod_v1" "web_host_port" {
  metadata {
    name = "example"
  }
  spec {
    container {
      name  = "example"
      image = "example:1"
      port {
        container_port = 443
        host_port      = 443
      }
    }
  }
}
