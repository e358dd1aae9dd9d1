package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(cloudTools) }

const (
	deletesObjects = "deletes a bucket or its objects"
	uploadsObjects = "uploads to a bucket"
	bucketOptions  = "exclude= include= acl= content-type= cache-control= storage-class= metadata= sse= expires= x= "
)

// cloudTools are the clients of cloud providers and object stores.
var cloudTools = []Tool{
	{Names: "aws awslocal", Style: Exact, Run: runAWS, Options: "profile= region= output= query= endpoint-url=link color= ca-bundle= cli-read-timeout= " +
		"cli-connect-timeout= cli-binary-format= debug no-cli-pager no-paginate no-verify-ssl no-sign-request " +
		"dryrun,dry-run,generate-cli-skeleton:dry", Subs: []Tool{
		{Names: "s3", Options: bucketOptions, Subs: []Tool{
			{Names: "rm rb", Run: runS3Remove},
			{Names: "cp mv sync", Run: runBucketCopy},
		}},
		{Names: "configure", Subs: []Tool{
			{Names: "export-credentials", Run: revealsHome("~/.aws/credentials")},
			{Names: "get", Run: runAWSGet},
			{Names: "set import", Run: writesHome("~/.aws/config")},
		}},
	}},
	{Names: "gcloud", Style: Exact, Options: "project= account= configuration= format= filter= region= zone= verbosity= dry-run:dry q,quiet",
		Run: withLogin("~/.config/gcloud/credentials.db", runClient), Subs: []Tool{
			{Names: "storage", Options: bucketOptions, Run: runStoreClient, Subs: []Tool{
				{Names: "cp mv rsync", Options: "delete,delete-unmatched-destination-objects", Run: runBucketCopy},
			}},
			{Names: "pubsub", Run: runStoreClient},
		}},
	{Names: "gsutil", Options: "h= o= u= i= m", Subs: []Tool{
		{Names: "rm rb", Does: action.Destroy, Detail: deletesObjects},
		{Names: "cp mv", Options: "a= z= s= L=", Run: runBucketCopy},
		{Names: "rsync", Options: "delete,d n:dry x= a=", Run: runBucketCopy},
	}},
	{Names: "az", Style: Exact, Options: "n,name= g,resource-group= subscription= o,output= query= dryrun,what-if:dry h:help", Run: runAzure},
	{Names: "hcloud linode-cli vultr-cli civo exo scw oci openstack ibmcloud eksctl kops kind k3d talosctl velero " +
		"pscale neon neonctl xata edgedb gel vcluster turso atlas influx consul rpk confluent nats mqtt rabbitmqadmin pulsar-admin dapr borg kopia",
		Style: Exact, Options: "n,name= dry-run:dry h:help", Run: runStoreClient},
	{Names: "doctl", Style: Exact, Run: withLogin("~/.config/doctl/config.yaml", runClient)},
	{Names: "minikube", Style: Exact, Run: runStoreClient, Subs: []Tool{{Names: "image ssh"}}},
	{Names: "vault bao", Style: SingleDash | Exact, Run: withLogin("~/.vault-token", runStoreClient)},
	{Names: "restic", Options: "n,dry-run:dry r,repo= t,target=keep", Subs: []Tool{{Names: "forget", Does: action.Destroy, Detail: "deletes backups"}}},
	{Names: "bq", Style: Exact, Options: "project_id= location= format= dry_run:dry", Subs: []Tool{
		{Names: "rm truncate", Does: action.Destroy, Detail: "deletes a data set or table"},
		{Names: "query", Run: runSQLOperands},
	}},
	{Names: "s3cmd s5cmd azcopy b2", Options: "n,dry-run:dry delete,delete-removed,delete-destination=?", Subs: []Tool{
		{Names: "rm remove del rb", Does: action.Destroy, Detail: deletesObjects},
		{Names: "put get cp copy mv sync", Run: runBucketCopy},
	}},
	{Names: "mc", Options: "n,dry-run:dry", Subs: []Tool{{Names: "rm rb", Does: action.Destroy, Detail: deletesObjects}}},
	{Names: "rclone", Style: Exact, Options: "n,dry-run:dry config=read exclude= include= filter= transfers=", Subs: []Tool{
		{Names: "purge delete deletefile rmdir rmdirs cleanup", Run: runRcloneDelete},
		{Names: "copy copyto move moveto sync", Run: runBucketCopy},
	}},
	{Names: "kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh", Run: doesIf(action.Destroy, "deletes a topic or a group", "delete")},
	{Names: "rabbitmqctl", Subs: []Tool{{Names: "reset force_reset delete_queue purge_queue delete_vhost", Does: action.Destroy, Detail: "deletes queued messages"}}},
	{Names: "etcdctl", Subs: []Tool{{Names: "del", Run: doesIf(action.Destroy, "deletes a range of keys", "prefix", "from-key")}}},
}

const awsDeployments vocabulary = "deploy create-stack update-stack execute-change-set update-function-code create-function publish-version " +
	"publish-layer-version update-alias create-deployment start-deployment start-job update-service update-environment put-image put-object"

// runAWS reads "aws SERVICE OPERATION".
func runAWS(c Call, a *Args) string {
	operation := a.Operand(1)
	verb, noun, _ := strings.Cut(strings.TrimPrefix(operation, "batch-"), "-")
	switch {
	case a.Dry || a.Operand(len(a.Operands)-1) == "help":
	case verb == "delete" && noun != "message" && noun != "tags", verb == "terminate", verb == "purge",
		vocabulary("schedule-key-deletion deregister-image close-account").has(operation):
		c.Report(action.Destroy, destroysInfra)
	case awsDeployments.has(operation):
		c.Report(action.Publish, deploys)
	}
	for _, word := range a.Operands {
		if file, ok := strings.CutPrefix(strings.Replace(word, "fileb:", "file:", 1), "file://"); ok {
			c.Read(c.expandHome(file))
		}
	}
	return action.Unknown
}

func runAWSGet(c Call, a *Args) string {
	if key := a.Operand(0); strings.Contains(key, "secret") || strings.Contains(key, "token") {
		c.Read(c.expandHome("~/.aws/credentials"))
	}
	return action.Unknown
}

func runS3Remove(c Call, a *Args) string {
	if !a.Dry && a.Operand(0) != "help" {
		c.Report(action.Destroy, deletesObjects)
	}
	return action.Unknown
}

func inBucket(word string) bool {
	name, _, found := strings.Cut(word, ":")
	return found && !strings.Contains(name, "/")
}

// runBucketCopy is for copies whose ends may each be local or in a bucket.
func runBucketCopy(c Call, a *Args) string {
	if a.Dry || len(a.Operands) < 2 {
		return action.Unknown
	}
	verb, dest := a.Path[len(a.Path)-1], a.Operands[len(a.Operands)-1]
	moves, prunes := verb == "mv" || strings.HasPrefix(verb, "move"), a.Has("delete") || verb == "sync" && c.Name() == "rclone"
	switch {
	case inBucket(dest) && prunes:
		c.Report(action.Destroy, deletesObjects)
	case inBucket(dest):
		c.Report(action.Publish, uploadsObjects)
	case prunes:
		c.DeleteTree(joinName(dest, action.Unknown))
	default:
		a.apply(c, roleKeep, dest)
	}
	for _, source := range a.Operands[:len(a.Operands)-1] {
		if !inBucket(source) {
			a.apply(c, roleReadTree, source)
		} else if moves {
			c.Report(action.Destroy, deletesObjects)
		}
	}
	return action.Downloaded
}

func runRcloneDelete(c Call, a *Args) string {
	if target := a.Operand(0); !inBucket(target) {
		a.apply(c, roleDeleteTree, target)
	} else if !a.Dry {
		c.Report(action.Destroy, deletesObjects)
	}
	return action.Unknown
}

func runAzure(c Call, a *Args) string {
	pushes := a.Operand(0) == "acr" && a.Operand(1) == "build" && !a.Has("no-push")
	if !a.Dry && (pushes || slices.Contains(a.Operands, "config-zip")) {
		c.Report(action.Publish, deploys)
	}
	return withLogin("~/.azure/msal_token_cache.json", runClient)(c, a)
}
