package known

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// containerKeys are the names in ECS's ContainerDefinition, at any depth.
var containerKeys = strings.Fields(`
	add appProtocol capabilities command condition containerName containerPath containerPort containerPortRange cpu credentialSpecs
	credentialsParameter dependsOn devices disableNetworking dnsSearchDomains dnsServers dockerLabels dockerSecurityOptions drop enabled
	entryPoint environment environmentFiles essential extraHosts firelensConfiguration hardLimit healthCheck hostPath hostPort hostname
	ignoredExitCodes image initProcessEnabled interactive interval ipAddress links linuxParameters logConfiguration logDriver maxSwap memory
	memoryReservation mountOptions mountPoints name namespace options permissions portMappings privileged protocol pseudoTerminal readOnly
	readonlyRootFilesystem repositoryCredentials resourceRequirements restartAttemptPeriod restartPolicy retries secretOptions secrets
	sharedMemorySize size softLimit sourceContainer sourceVolume startPeriod startTimeout stopTimeout swappiness systemControls timeout tmpfs
	type ulimits user value valueFrom versionConsistency volumesFrom workingDirectory`)

// containerDefaults are the keys that ECS fills in, by the key of the object that gets them.
var containerDefaults = map[string][]string{
	"":             {"cpu", "environment", "essential", "mountPoints", "portMappings", "systemControls", "volumesFrom"},
	"portMappings": {"hostPort", "protocol"},
	"healthCheck":  {"interval", "retries", "timeout"},
}

// containerDefinitions is such a document as the provider keeps it. It reads keys
// in any letter case, drops those that it does not know, and sorts some lists.
func containerDefinitions(document *result.Partial) *result.Partial { return inContainer("", document) }

func inContainer(key string, p *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		switch {
		case p.Kind == result.List:
			list := withValues(p, func(m result.Member) *result.Partial { return inContainer(key, m.Value) })
			list.Unordered = list.Unordered || key == "" || key == "environment" || key == "secrets"
			return list
		case p.Kind != result.Map || key == "options" || key == "dockerLabels":
			return p
		}
		object := &result.Partial{Kind: result.Map, WaitsFor: p.WaitsFor}
		for _, m := range p.Members {
			written, known := stringOf(m.Key)
			if !known {
				return Anything(p)
			}
			if i := slices.IndexFunc(containerKeys, func(name string) bool { return strings.EqualFold(name, written) }); i < 0 {
				put(object, written, m.Value, true)
			} else if name := containerKeys[i]; !isNull(m.Value) {
				mayGo := m.Repeats || !differ(m.Value, null) || m.Value.Kind == result.List && mayBeEmpty(m.Value) || !isNull(field(object, name))
				put(object, name, inContainer(name, m.Value), mayGo)
			}
		}
		for _, name := range containerDefaults[key] {
			if isNull(field(object, name)) {
				put(object, name, containerDefault(name), true)
			}
		}
		return object
	})
}

func containerDefault(name string) *result.Partial {
	if strings.HasSuffix(name, "s") && name != "retries" || name == "environment" || name == "volumesFrom" {
		return concat()
	}
	return Anything()
}
