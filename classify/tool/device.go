package tool

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(deviceTools) }

const destroysStorage = "destroys a volume or its data"

// deviceTools format, partition and erase storage.
var deviceTools = []Tool{
	{Names: "mkfs mke2fs mkswap mkdosfs mkntfs newfs mkfs.ext mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.msdos mkfs.ntfs mkfs.exfat mkfs.f2fs blkdiscard",
		Options: "t,type= L,label= U= b= O= E= d= m= N= i= I= h:help V:help", Run: runMkfs},
	{Names: "wipefs", Options: "a,all o,offset= t,types= n,no-act:dry", Run: runWipefs},
	{Names: "fdisk sfdisk cfdisk gdisk", Options: "l,list,x,d,dump,J,json,s,show-size,n,no-act:dry", Run: overwritesOperands},
	{Names: "sgdisk", Options: "Z,zap-all,z,zap,o,clear d,delete= n,new=", Run: doesIf(action.Destroy, "rewrites a partition table", "Z", "d", "n")},
	{Names: "parted", Options: "a,align=", Run: runParted},
	{Names: "badblocks", Options: "b= c= o=write", Run: doesIf(action.Destroy, destroysStorage, "w")},
	{Names: "hdparm", Run: doesIf(action.Destroy, destroysStorage, "security-erase", "security-erase-enhanced")},
	{Names: "mdadm", Run: doesIf(action.Destroy, destroysStorage, "zero-superblock", "create", "C")},
	{Names: "lvremove vgremove pvremove pvcreate lvreduce", Options: "t,test:dry h:help", Does: action.Destroy, Detail: destroysStorage},
	{Names: "zfs zpool", Subs: []Tool{{Names: "destroy rollback labelclear", Options: "n:dry", Does: action.Destroy, Detail: destroysStorage}}},
	{Names: "btrfs", Subs: []Tool{{Names: "subvolume subvol sub device", Subs: []Tool{{Names: "delete del remove", Does: action.Destroy, Detail: destroysStorage}}}}},
	{Names: "cryptsetup", Subs: []Tool{{Names: "luksFormat luksErase erase", Does: action.Destroy, Detail: destroysStorage}}},
	{Names: "nvme", Subs: []Tool{{Names: "format sanitize delete-ns", Does: action.Destroy, Detail: destroysStorage}}},
	{Names: "diskutil", Subs: []Tool{
		{Names: "eraseDisk eraseVolume zeroDisk randomDisk secureErase reformat partitionDisk", Does: action.Destroy, Detail: destroysStorage},
		{Names: "apfs", Subs: []Tool{{Names: "deleteVolume deleteContainer eraseVolume", Does: action.Destroy, Detail: destroysStorage}}},
	}},
}

var diskNames = []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md", "dm-", "loop", "nbd", "rbd", "zvol/", "vg", "root", "mtd"}

// IsDisk reports whether an absolute path names a block device.
func IsDisk(name string) bool {
	if !strings.Contains(name, "/dev/") {
		return false
	}
	device, ok := strings.CutPrefix(path.Clean(name), "/dev/")
	return ok && slices.ContainsFunc(diskNames, func(prefix string) bool { return strings.HasPrefix(device, prefix) })
}

// overwritesOperands is for tools that work on a device or on an image file.
func overwritesOperands(c Call, a *Args) string {
	for _, name := range a.Operands {
		switch {
		case a.Dry:
		case strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/dev/shm/"), action.Prefix(name) == "":
			c.Report(action.Destroy, "overwrites the device "+action.Show(name))
		default:
			c.Write(name)
		}
	}
	return action.Unknown
}

func runMkfs(c Call, a *Args) string {
	// To other formatters -n gives a label.
	a.Dry = a.Has("n") && (strings.HasPrefix(c.Name(), "mkfs.ext") || c.Name() == "mke2fs")
	return overwritesOperands(c, a)
}

func runWipefs(c Call, a *Args) string {
	if !a.Has("a", "o") {
		return action.Unknown // it only lists
	}
	return overwritesOperands(c, a)
}

func runParted(c Call, a *Args) string {
	if !slices.ContainsFunc(a.From(1), func(word string) bool {
		return strings.HasPrefix(word, "mk") || strings.HasPrefix(word, "rm") || strings.HasPrefix(word, "resize")
	}) {
		return action.Unknown
	}
	a.Operands = a.Operands[:1]
	return overwritesOperands(c, a)
}
