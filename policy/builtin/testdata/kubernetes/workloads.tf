resource "kubernetes_pod_v1" "good" {
  spec {
    container {
      name  = "app"
      image = "app:1"
    }
  }
  metadata {}
}

# want: kubernetes_no_privileged_containers deny
resource "kubernetes_pod_v1" "bad" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        privileged = true
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_privileged_containers unknown
resource "kubernetes_pod_v1" "unknown" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        privileged = local.later
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_host_namespaces deny
resource "kubernetes_pod_v1" "bad_2" {
  spec {
    host_pid = true
    container {
      name  = "app"
      image = "app:1"
    }
  }
  metadata {}
}

# want: kubernetes_no_host_namespaces unknown
resource "kubernetes_pod_v1" "unknown_2" {
  spec {
    host_pid = local.later
    container {
      name  = "app"
      image = "app:1"
    }
  }
  metadata {}
}

# want: kubernetes_no_dangerous_capabilities deny
resource "kubernetes_pod_v1" "bad_3" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        capabilities {
          add = ["SYS_PTRACE"]
        }
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_dangerous_capabilities unknown
resource "kubernetes_pod_v1" "unknown_3" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        capabilities {
          add = local.later
        }
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_sensitive_host_paths deny
resource "kubernetes_pod_v1" "bad_4" {
  spec {
    container {
      name  = "app"
      image = "app:1"
    }
    volume {
      host_path {
        path = "/var/lib/kubelet"
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_sensitive_host_paths unknown
resource "kubernetes_pod_v1" "unknown_4" {
  spec {
    container {
      name  = "app"
      image = "app:1"
    }
    volume {
      host_path {
        path = local.later
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_root_user deny
resource "kubernetes_pod_v1" "bad_5" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        run_as_user = "0"
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_root_user unknown
resource "kubernetes_pod_v1" "unknown_5" {
  spec {
    container {
      name  = "app"
      image = "app:1"
      security_context {
        run_as_user = local.later
      }
    }
  }
  metadata {}
}

# want: kubernetes_images_pinned deny
resource "kubernetes_pod_v1" "bad_6" {
  spec {
    container {
      name  = "app"
      image = "app:latest"
    }
  }
  metadata {}
}

# want: kubernetes_images_pinned unknown
resource "kubernetes_pod_v1" "unknown_6" {
  spec {
    container {
      name  = "app"
      image = local.later
    }
  }
  metadata {}
}

resource "kubernetes_pod_v1" "logs" {
  spec {
    container {
      name  = "app"
      image = "app:1"
    }
    volume {
      host_path {
        path = "/var/log"
      }
    }
  }
  metadata {}
}

# want: kubernetes_no_host_namespaces deny
resource "kubernetes_replication_controller_v1" "bad" {
  spec {
    selector = {}
    template {
      spec {
        host_network = true
      }
      metadata {}
    }
  }
  metadata {}
}

# want: kubernetes_no_sensitive_host_paths deny
resource "kubernetes_persistent_volume_v1" "bad" {
  spec {
    access_modes = ["example"]
    capacity     = {}
    persistent_volume_source {
      host_path {
        path = "/"
      }
    }
  }
  metadata {}
}

resource "kubernetes_manifest" "good" {
  manifest = { apiVersion = "v1", kind = "ConfigMap" }
}

# want: kubernetes_manifest_not_privileged deny
resource "kubernetes_manifest" "bad" {
  manifest = {
    apiVersion = "v1"
    kind       = "Pod"
    spec       = { volumes = [{ hostPath = { path = "/run/containerd/containerd.sock" } }] }
  }
}

# want: kubernetes_manifest_not_privileged unknown
resource "kubernetes_manifest" "unknown" {
  manifest = { apiVersion = "v1", kind = "Pod", spec = { hostPID = local.later } }
}

resource "helm_release" "good" {
  repository = "https://charts.example"
  values     = [yamlencode({ hostNetwork = false })]
  chart      = "example"
  name       = "example"
}

# want: helm_release_not_privileged deny
resource "helm_release" "bad" {
  repository = "https://charts.example"
  values     = [yamlencode({ agent = { securityContext = { privileged = true } } })]
  chart      = "example"
  name       = "example"
}

# want: helm_release_not_privileged unknown
# want: helm_release_sign_in unknown
resource "helm_release" "unknown" {
  repository = "https://charts.example"
  values     = local.later
  chart      = "example"
  name       = "example"
}

# want: helm_release_not_privileged deny
resource "helm_release" "bad_2" {
  repository = "https://charts.example"
  values     = [yamlencode({ hostNetwork = false })]
  set        = [{ name = "agent.hostPID", value = "true" }]
  chart      = "example"
  name       = "example"
}

# want: helm_repository_https deny
resource "helm_release" "bad_3" {
  repository = "http://charts.example"
  values     = [yamlencode({ hostNetwork = false })]
  chart      = "example"
  name       = "example"
}

# want: helm_repository_https unknown
resource "helm_release" "unknown_2" {
  repository = local.later
  values     = [yamlencode({ hostNetwork = false })]
  chart      = "example"
  name       = "example"
}
