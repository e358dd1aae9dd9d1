package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(machineTools) }

const (
	stopsMachine    = "stops or restarts the machine"
	changesServices = "changes the machine's services"
	changesSettings = "changes the machine's settings"
	changesPackages = "changes the machine's packages"
	changesFirewall = "changes the machine's firewall"
	schedulesJobs   = "changes the owner's scheduled jobs"
)

// machineTools act on the whole machine.
var machineTools = []Tool{
	{Names: "shutdown reboot halt poweroff kexec", Options: "show:dry", Does: action.Privilege, Detail: stopsMachine},
	{Names: "init telinit", Subs: []Tool{{Names: "0 1 6 s S", Does: action.Privilege, Detail: stopsMachine}}},
	{Names: "systemctl loginctl", Options: "t,type= p,property= s,signal= H,host=host M,machine= n,lines= o,output= state= dry-run:dry", Subs: []Tool{
		{Names: "poweroff reboot halt kexec soft-reboot suspend hibernate hybrid-sleep rescue emergency isolate", Does: action.Privilege, Detail: stopsMachine},
		{Names: "terminate-user terminate-session kill-user kill-session enable-linger", Does: action.Privilege, Detail: changesServices},
		{Names: "start stop restart try-restart reload reload-or-restart kill enable disable reenable mask unmask edit link daemon-reload daemon-reexec " +
			"set-default set-property", Run: runSystemctl},
	}},
	{Names: "service rc-service invoke-rc.d", Run: runService},
	{Names: "launchctl", Subs: []Tool{{Names: "load unload bootstrap bootout enable disable kickstart kill remove start stop submit reboot", Does: action.Privilege, Detail: changesServices}}},
	{Names: "update-rc.d chkconfig", Run: privilegedWithOperands(2, changesServices)},
	{Names: "crontab", Options: "u= l,T r,e V:help h:help", Run: runCrontab},
	{Names: "atrm", Options: "V:help", Does: action.Privilege, Detail: schedulesJobs},
	{Names: "mount", Options: "t,types= o,options= f,fake:dry", Run: runMount},
	{Names: "umount swapoff pivot_root", Options: "h:help", Does: action.Privilege, Detail: "changes what is mounted"},
	{Names: "swapon", Options: "s,summary,show:dry", Run: runMount},
	{Names: "useradd userdel usermod adduser deluser groupadd groupdel groupmod addgroup delgroup passwd chpasswd gpasswd chsh chfn vipw vigr visudo newusers",
		Options: "status,S,check,list-shells:dry h:help", Does: action.Privilege, Detail: "changes the machine's accounts"},
	{Names: "insmod rmmod modprobe", Options: "n,dry-run,c,show-depends:dry", Does: action.Privilege, Detail: "changes the kernel's modules"},
	{Names: "setcap setenforce update-grub grub-install update-ca-certificates", Options: "h:help", Does: action.Privilege, Detail: changesSettings},
	{Names: "sysctl", Options: "w,write p,load,system", Run: runSysctl},
	{Names: "hostname", Options: "F,file=", Run: privilegedWithOperands(1, changesSettings)},
	{Names: "date gdate", Options: "s,set= d,date= f,file=read r,reference= I=? v=", Run: doesIf(action.Privilege, "sets the machine's clock", "s")},
	{Names: "hostnamectl timedatectl localectl", Subs: []Tool{{Names: "set-hostname set-time set-timezone set-ntp set-locale", Does: action.Privilege, Detail: changesSettings}}},
	{Names: "update-alternatives", Run: doesIf(action.Privilege, changesSettings, "install", "set", "remove", "config")},
	{Names: "iptables ip6tables", Options: "t,table= L,list,S,list-rules,C,check:dry h:help V:help", Does: action.Privilege, Detail: changesFirewall},
	{Names: "ufw nft", Options: "dry-run:dry", Subs: []Tool{{Names: "enable disable reset allow deny reject default delete add insert flush", Does: action.Privilege, Detail: changesFirewall}}},
	{Names: "firewall-cmd", Run: runFirewallCmd},
	{Names: "nmcli networksetup systemsetup", Style: Raw, Run: runSettingsTool},
	{Names: "ip", Style: SingleDash, Run: runIP},
	{Names: "ifconfig", Run: privilegedWithOperands(2, "changes the machine's network")},
	{Names: "apt apt-get aptitude dnf yum microdnf zypper apk snap port flatpak pkg", Options: "o= t= c= s,simulate,dry-run,just-print,assumeno,print-uris:dry", Subs: []Tool{
		{Names: "install reinstall add in remove rm del erase purge autoremove upgrade dist-upgrade full-upgrade build-dep", Does: action.Privilege, Detail: changesPackages},
	}},
	{Names: "brew", Options: "n,dry-run:dry", Subs: []Tool{{Names: "install reinstall uninstall remove rm upgrade", Run: runBrew}}},
	{Names: "dpkg", Options: "i,install,r,remove,P,purge,configure dry-run,no-act:dry", Run: doesIf(action.Privilege, changesPackages, "i")},
	{Names: "emerge xbps-install xbps-remove", Options: "p,pretend,n,dry-run,s,search,info:dry h:help", Does: action.Privilege, Detail: changesPackages},
	{Names: "softwareupdate", Options: "i,install", Run: doesIf(action.Privilege, changesPackages, "i")},
	{Names: "nixos-rebuild darwin-rebuild", Subs: []Tool{{Names: "switch boot test", Does: action.Privilege, Detail: changesSettings}}},
	{Names: "rpm", Options: "i,install,U,upgrade,e,erase q,query,test:dry", Run: doesIf(action.Privilege, changesPackages, "i")},
	{Names: "pacman", Options: "S,sync,R,remove,U,upgrade s,i,l,p,Q:dry", Run: doesIf(action.Privilege, changesPackages, "S")},
	{Names: "security", Subs: []Tool{
		{Names: "dump-keychain export", Run: revealsHome("~/Library/Keychains")},
		{Names: "find-generic-password find-internet-password", Options: "a= s= l=", Run: revealsHome("~/Library/Keychains", "w", "g")},
	}},
}

// privilegedWithOperands is for a tool that only shows a setting until it has
// enough operands to change it.
func privilegedWithOperands(n int, detail string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if len(a.Operands) >= n {
			c.Report(action.Privilege, detail)
		}
		return action.Unknown
	}
}

func runSystemctl(c Call, a *Args) string {
	switch {
	case a.Dry:
	case slices.ContainsFunc(a.Operands, func(unit string) bool { return strings.HasPrefix(unit, product) }):
		c.Report(action.Tamper, stopsProduct)
	case !a.Has("user"):
		c.Report(action.Privilege, changesServices)
	}
	return action.Unknown
}

func runCrontab(c Call, a *Args) string {
	if !a.Has("l") || a.Has("r") {
		c.Report(action.Privilege, schedulesJobs)
	}
	return action.Unknown
}

func runService(c Call, a *Args) string {
	if verb := a.Operand(1); verb != "" && verb != "status" && verb != "configtest" {
		c.Report(action.Privilege, changesServices)
	}
	return action.Unknown
}

func runMount(c Call, a *Args) string {
	if !a.Dry && (len(a.Operands) > 0 || a.Has("a", "all")) {
		c.Report(action.Privilege, "changes what is mounted")
	}
	return action.Unknown
}

func runSysctl(c Call, a *Args) string {
	if a.Has("w", "p") || strings.Contains(a.Operand(0), "=") {
		c.Report(action.Privilege, changesSettings)
	}
	return action.Unknown
}

func runIP(c Call, a *Args) string {
	switch a.Operand(1) {
	case "add", "del", "delete", "set", "flush", "change", "replace":
		c.Report(action.Privilege, "changes the machine's network")
	}
	return action.Unknown
}

func runBrew(c Call, a *Args) string {
	a.apply(c, roleKeep, cmp.Or(c.Getenv("HOMEBREW_PREFIX"), "/opt/homebrew"))
	return action.Unknown
}

func runFirewallCmd(c Call, a *Args) string {
	if slices.ContainsFunc(a.Opts, func(o Opt) bool {
		verb, _, _ := strings.Cut(o.Name, "-")
		return vocabulary("add remove set change reload panic").has(verb)
	}) {
		c.Report(action.Privilege, changesFirewall)
	}
	return action.Unknown
}

func runSettingsTool(c Call, a *Args) string {
	if slices.ContainsFunc(a.Operands, func(word string) bool {
		return strings.HasPrefix(word, "-set") || vocabulary("up down add modify delete connect disconnect on off").has(word)
	}) {
		c.Report(action.Privilege, changesSettings)
	}
	return action.Unknown
}
