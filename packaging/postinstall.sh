#!/bin/sh
# An AppArmor older than 4 can't read the profile, and does not need it.
if [ -e /etc/apparmor.d/abi/4.0 ]; then
	ln -sf /usr/share/agentrelay/apparmor-profile /etc/apparmor.d/agentrelay
	if aa-enabled --quiet 2>/dev/null; then
		apparmor_parser --replace /etc/apparmor.d/agentrelay || echo "agentrelay: the AppArmor profile did not load; see 'agentrelay doctor'" >&2
	fi
fi
