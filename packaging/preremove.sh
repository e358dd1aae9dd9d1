#!/bin/sh
# dpkg says "remove" and rpm says 0, unless this is an upgrade.
if [ "$1" = remove ] || [ "$1" = 0 ] && [ -L /etc/apparmor.d/agentrelay ]; then
	apparmor_parser --remove /etc/apparmor.d/agentrelay 2>/dev/null
	rm -f /etc/apparmor.d/agentrelay
fi
