# want: kubernetes_no_privilege_escalation deny
resource "kubernetes_config_map_v1_data" "nodes_are_masters" {
  metadata {
    name = "aws-auth"
  }
  data = { mapRoles = yamlencode([{ rolearn = "arn:aws:iam::111122223333:role/nodes", username = "system:node:{{EC2PrivateDNSName}}", groups = ["system:masters"] }]) }
}

resource "kubernetes_config_map_v1_data" "nodes_are_masters_mended" {
  metadata {
    name = "aws-auth"
  }
  data = { mapRoles = yamlencode([{ rolearn = "arn:aws:iam::111122223333:role/nodes", username = "system:node:{{EC2PrivateDNSName}}", groups = ["system:nodes"] }]) }
}

# want: kubernetes_sign_in_required deny
resource "kubernetes_deployment_v1" "skip_login" {
  spec {
    template {
      spec {
        container {
          args = ["--enable-skip-login"]
          name = "example"
        }
      }
      metadata {
      }
    }
  }
  metadata {
  }
}

resource "kubernetes_deployment_v1" "skip_login_mended" {
  spec {
    template {
      spec {
        container {
          args = ["--namespace=a"]
          name = "example"
        }
      }
      metadata {
      }
    }
  }
  metadata {
  }
}

# want: helm_release_sign_in deny
resource "helm_release" "argo" {
  chart = "argo-cd"
  set   = [{ name = "configs.params.server\\.disable\\.auth", value = "true" }]
  name  = "example"
}

resource "helm_release" "argo_mended" {
  chart = "argo-cd"
  set   = [{ name = "configs.params.server\\.disable\\.auth", value = "false" }]
  name  = "example"
}

# want: helm_release_sign_in deny
resource "helm_release" "public_database" {
  chart = "postgresql"
  set   = [{ name = "primary.service.type", value = "LoadBalancer" }]
  name  = "example"
}

resource "helm_release" "public_database_mended" {
  chart = "postgresql"
  set   = [{ name = "primary.service.type", value = "ClusterIP" }]
  name  = "example"
}

# want: helm_release_sign_in deny
resource "helm_release" "anonymous_admin" {
  chart  = "grafana"
  values = [yamlencode({ "grafana.ini" = { "auth.anonymous" = { org_role = "Admin" } } })]
  name   = "example"
}

resource "helm_release" "anonymous_admin_mended" {
  chart  = "grafana"
  values = [yamlencode({ "grafana.ini" = { "auth.anonymous" = { org_role = "Viewer" } } })]
  name   = "example"
}

# want: helm_release_sign_in deny
resource "helm_release" "public_cache" {
  chart  = "redis"
  values = [yamlencode({ master = { service = { type = "LoadBalancer" } } })]
  name   = "example"
}

resource "helm_release" "public_cache_mended" {
  chart  = "redis"
  values = [yamlencode({ master = { service = { type = "LoadBalancer", loadBalancerSourceRanges = ["10.0.0.0/8"] } } })]
  name   = "example"
}

# want: kubernetes_sign_in_required deny
resource "kubernetes_pod_v1" "trust" {
  spec {
    container {
      image = "postgres:17.2"
      env {
        name  = "POSTGRES_HOST_AUTH_METHOD"
        value = "trust"
      }
      name = "example"
    }
  }
  metadata {
  }
}

resource "kubernetes_pod_v1" "trust_mended" {
  spec {
    container {
      image = "postgres:17.2"
      env {
        name  = "POSTGRES_HOST_AUTH_METHOD"
        value = "md5"
      }
      name = "example"
    }
  }
  metadata {
  }
}

# want: kubernetes_sign_in_required unknown
resource "kubernetes_pod_v1" "trust_later" {
  spec {
    container {
      image = "postgres:17.2"
      env {
        name  = "POSTGRES_HOST_AUTH_METHOD"
        value = terraform_data.later.id
      }
      name = "example"
    }
  }
  metadata {
  }
}

resource "kubernetes_service_v1" "controller_class" {
  spec {
    load_balancer_class = "service.k8s.aws/nlb"
    type                = "LoadBalancer"
    port {
      port = 5432
    }
  }
  metadata {
  }
}

# want: kubernetes_service_ports_closed deny
resource "kubernetes_service_v1" "controller" {
  metadata {
    annotations = { "service.beta.kubernetes.io/aws-load-balancer-type" = "external", "service.beta.kubernetes.io/aws-load-balancer-scheme" = "internet-facing" }
  }
  spec {
    type = "LoadBalancer"
    port {
      port = 5432
    }
  }
}

resource "kubernetes_service_v1" "controller_mended" {
  metadata {
    annotations = { "service.beta.kubernetes.io/aws-load-balancer-type" = "external" }
  }
  spec {
    type = "LoadBalancer"
    port {
      port = 5432
    }
  }
}
