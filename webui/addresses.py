"""The laptop's own addresses, with the one that phones are likeliest to reach first."""

import re
import subprocess
import sys
from ipaddress import ip_address
from pathlib import Path

import ifaddr

ASKING_S = 3
# Adapters that lead to virtual machines, containers or a VPN, where no phone in the room is.
_VIRTUAL = re.compile(r"docker|^br-|virbr|vbox|virtualbox|vmnet|vmware|hyper-v|tun\d|^wg|tailscale|vpn", re.IGNORECASE)
# How each system lists a default route. The group is the adapter's name, or on Windows its address.
_DEFAULT_ROUTE = {
    "linux": r"^(\S+)\t00000000\t",
    "darwin": r"^default +\d+\.\S+ +\S+ +(\S+)",
    "win32": r"^ *0\.0\.0\.0 +0\.0\.0\.0 +\S+ +(\d+\.\S+)",
}


def own_addresses() -> list[str]:
    """The IPv4 addresses, but for loopback: first those with a default route, and last those of virtual adapters."""
    routed = re.findall(_DEFAULT_ROUTE.get(sys.platform, _DEFAULT_ROUTE["linux"]), _routing_table(), re.MULTILINE)
    ranked = sorted(
        (
            adapter.name not in routed and address not in routed,
            bool(_VIRTUAL.search(adapter.nice_name)),
            not address.startswith("192.168."),
            address,
        )
        for adapter in ifaddr.get_adapters()
        for address in (each.ip for each in adapter.ips)
        if isinstance(address, str) and not (ip_address(address).is_loopback or ip_address(address).is_link_local)
    )
    return list(dict.fromkeys(address for *_, address in ranked))


def _routing_table() -> str:
    """As the system prints it, or "" if it won't. Reading it sends nothing."""
    try:
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text("ascii", "replace")
        command = ["route", "print", "-4"] if sys.platform == "win32" else ["netstat", "-rn", "-f", "inet"]
        return subprocess.run(command, capture_output=True, timeout=ASKING_S).stdout.decode("ascii", "replace")
    except (OSError, subprocess.TimeoutExpired):
        return ""
