package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(kubernetesTools) }

const changesCluster = "deploys to a cluster"

var kubernetesTools = []Tool{
	{Names: "kubectl oc", Style: Exact, Options: "n,namespace= context= cluster= user= kubeconfig= s,server=link token= as= v= request-timeout= " +
		"o,output= l,selector= c,container= dry-run,local:dry", Subs: []Tool{
		{Names: "argo", Run: runClient},
		{Names: "delete delete-project", Does: action.Destroy, Detail: "deletes resources from a cluster"},
		{Names: "drain", Does: action.Destroy, Detail: "evicts every pod from a node"},
		{Names: "apply replace", Options: "f,filename=read", Run: runKubeApply, Subs: []Tool{{Names: "view-last-applied"}}},
		{Names: "create", Options: "f,filename=read from-env-file=read from-file=", Run: runKubeCreate},
		{Names: "scale patch edit expose autoscale", Does: action.Publish, Detail: changesCluster},
		{Names: "set", Subs: []Tool{{Names: "image env resources", Does: action.Publish, Detail: changesCluster}}},
		{Names: "rollout", Subs: []Tool{{Names: "undo restart latest", Does: action.Publish, Detail: changesCluster}}},
		{Names: "exec run debug rsh", Options: "image=", Run: runInPod},
		{Names: "cp", Run: runContainerCopy},
		{Names: "config", Subs: []Tool{{Names: "view", Run: revealsHome("~/.kube/config", "raw", "flatten")}}},
		{Names: "get describe diff", Options: "f,filename=link"},
		{Names: "logs auth explain wait top label annotate help"},
	}},
	{Names: "microk8s k3s", Subs: []Tool{{Names: "kubectl", Style: Raw, Run: func(c Call, a *Args) string { return c.Start(append([]string{"kubectl"}, a.Operands...)) }}}},
	{Names: "kubens kubectx stern k9s", Style: Raw},
	{Names: "kubeadm", Subs: []Tool{{Names: "reset", Options: "dry-run:dry", Does: action.Destroy, Detail: "destroys a cluster's node"}}},
	{Names: "helm", Style: Exact, Options: "n,namespace= kube-context= kubeconfig= version= f,values=read set= repo=link dry-run:dry", Subs: []Tool{
		{Names: "uninstall delete del un", Does: action.Destroy, Detail: "removes a release from a cluster"},
		{Names: "install upgrade rollback", Does: action.Publish, Detail: changesCluster},
		{Names: "push cm-push", Does: action.Publish, Detail: "publishes a chart"},
		{Names: "repo", Subs: []Tool{{Names: "add", Operands: "text link"}}},
		{Names: "pull fetch package", Options: "d,destination=keep", Operands: "link"},
		{Names: "template lint get show status list diff plugin help"},
	}},
	{Names: "argocd flux istioctl cilium", Options: "dry-run,export:dry", Run: runStoreClient, Subs: []Tool{
		{Names: "install upgrade bootstrap push reconcile", Does: action.Publish, Detail: changesCluster},
		{Names: "uninstall", Does: action.Destroy, Detail: destroysInfra},
		{Names: "app", Run: runStoreClient, Subs: []Tool{{Names: "sync rollback", Does: action.Publish, Detail: changesCluster}}},
	}},
}

func runKubeApply(c Call, a *Args) string {
	switch {
	case a.Dry:
	case a.On("prune") || a.On("force") && a.Path[0] == "replace":
		c.Report(action.Destroy, "deletes resources from a cluster")
	default:
		c.Report(action.Publish, changesCluster)
	}
	return action.Unknown
}

func runKubeCreate(c Call, a *Args) string {
	for _, source := range a.Values("from-file") { // [KEY=]FILE
		c.ReadTree(c.expandHome(source[strings.IndexByte(source, '=')+1:]))
	}
	return doesIf(action.Publish, changesCluster, "f")(c, a)
}

func runInPod(c Call, a *Args) string {
	if a.Dry {
		return action.Unknown
	}
	c.Dir = "/"
	return c.startElsewhere(a.From(max(a.Dashes, 1)))
}
