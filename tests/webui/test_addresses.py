"""Which of the laptop's addresses goes in the QR code, from each system's routing table."""

from types import SimpleNamespace

import pytest

from webui import addresses

TABLES = {
    "linux": "Iface\tDestination\tGateway \tFlags\nvboxnet0\t0038A8C0\t00000000\t0001\nen0\t00000000\t010200C0\t0003\n",
    "darwin": "Destination  Gateway    Flags    Netif Expire\ndefault      192.0.2.1  UGScg    en0\n"
    "default      link#17    UCSIg    bridge100  !\n",
    "win32": "Netzwerkziel    Netzwerkmaske    Gateway    Schnittstelle Metrik\r\n"
    "          0.0.0.0          0.0.0.0    192.0.2.1     192.0.2.20     35\r\n"
    "     192.168.56.0    255.255.255.0    Auf Verbindung   192.168.56.1    281\r\n",
}
ADAPTERS = {"lo": "127.0.0.1", "vboxnet0": "192.168.56.1", "en0": "192.0.2.20", "en1": "10.0.0.4"}


@pytest.fixture(autouse=True)
def adapters(monkeypatch):
    listed = [SimpleNamespace(name=name, nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in ADAPTERS.items()]
    monkeypatch.setattr(addresses.ifaddr, "get_adapters", lambda: listed)


@pytest.mark.parametrize("system", TABLES)
def test_the_default_routes_address_comes_first(monkeypatch, system):
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setattr(addresses, "_routing_table", lambda: TABLES[system])
    assert addresses.own_addresses() == ["192.0.2.20", "10.0.0.4", "192.168.56.1"]


def test_with_no_default_route_a_virtual_adapter_still_comes_last(monkeypatch):
    monkeypatch.setattr(addresses, "_routing_table", str)
    assert addresses.own_addresses()[-1] == "192.168.56.1"
