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
